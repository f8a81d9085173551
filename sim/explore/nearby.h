#pragma once

#include <span>
#include "explore/solver.h"

namespace inflight::explore {
/// Looks for a model that differs from `model` in one leaf of the first condition, among the values
/// that a user would try first. That answers most questions, and far sooner than a solver would.
///
/// A range that the user gave is tried from its least value up, and data from 0. An assumed size
/// stays near the value that it has: far below the usual, a loop's count may wrap round.
bool find_nearby(const Terms& terms, std::span<const Term> conditions,
                 std::span<const Variable> variables, Model& model);

}  // namespace inflight::explore
