#pragma once

#include <span>
#include "explore/solver.h"

namespace inflight::explore {

/// Whether bounds alone show that the conditions cannot all hold, if need be on each part of the
/// variables' ranges. Most turns that cannot be taken end here, far sooner than in a solver.
/// Calls take their values from `model`, as they do there.
bool refutes(const Terms& terms, std::span<const Term> conditions,
             std::span<const Variable> variables, const Model& model);

}  // namespace inflight::explore
