#pragma once

#include "replay/outcome.h"

namespace inflight::replay {

/// For a clean launch: checks the other ways to run it that its front end names, and takes over the
/// findings of the first that is not clean.
void try_variants(Outcome& outcome, const check::Options& options);

}  // namespace inflight::replay
