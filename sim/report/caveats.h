#pragma once

#include <vector>

#include "replay/set_outcome.h"

namespace inflight::report {

/// What a reader must know before relying on the verdict or the cycles.
std::vector<check::Note> caveats(const replay::Outcome& outcome);
std::vector<check::Note> caveats(const replay::SetOutcome& outcomes);
/// A sentence each for the waits, and the two ways out of branches, that no launch came to.
std::vector<std::string> unreached_text(const check::Result& result);

}  // namespace inflight::report
