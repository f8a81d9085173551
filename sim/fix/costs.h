#pragma once

#include <vector>

#include "fix/workbench.h"

namespace inflight::fix {

/// The cycles of all the launches with every edit, and with all but those of one line.
struct Cost {
  unsigned line = 0;  ///< 0 for all the edits together.
  Cycle with = 0;
  Cycle without = 0;
};

/// For each line that a clean attempt changes or, if those are many, for them all. Empty if the
/// launches cannot be timed, or would take long.
std::vector<Cost> costs_of(const Workbench& bench, const Attempt& attempt);

}  // namespace inflight::fix
