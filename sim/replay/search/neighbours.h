#pragma once

#include "replay/outcome.h"

namespace inflight::replay {

/// For a clean launch whose grid was not given: adds a finding if the kernel's workgroups would
/// race with their neighbours.
void try_neighbours(Outcome& outcome, const check::Options& options);

}  // namespace inflight::replay
