#pragma once

#include <map>
#include <set>
#include <vector>

#include "check/order/variable_order.h"
#include "state/sync_variables.h"

namespace inflight::check {

/// What one pass learns too late, and the next needs from its start.
struct PriorPassFacts {
  std::set<std::uint64_t> written_regions;
  /// Those that some access touches at an address that is not known.
  std::set<std::uint64_t> vague_regions;
  std::map<state::VariableKey, std::vector<SignalRecord>> late_signals;
  /// The workgroups affect one another, or may, so that none can stand for others.
  bool has_no_classes = false;
};

}  // namespace inflight::check
