#pragma once

#include "replay/outcome.h"

namespace inflight::replay {

/// What a check is for.
enum class Purpose : std::uint8_t {
  verdict,
  /// The program is to be replayed as well, so it must be one that a plain replay gets through.
  replay,
};

/// Makes the result of a plain replay hold whatever the values of the inputs that were not given.
/// If some values show a hazard, the outcome becomes that launch.
void explore_paths(Outcome& outcome, const check::Options& options, Purpose purpose);

}  // namespace inflight::replay
