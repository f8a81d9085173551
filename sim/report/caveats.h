#pragma once

#include <vector>

#include "replay/outcome.h"

namespace inflight::report {

/// What a reader must know before relying on the verdict or the cycles.
std::vector<check::Note> caveats(const replay::Outcome& outcome);

}  // namespace inflight::report
