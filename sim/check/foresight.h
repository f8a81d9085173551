#pragma once

#include <map>
#include <set>
#include <vector>

#include "check/word_order.h"
#include "state/words.h"

namespace inflight::check {

/// What one pass learns too late, and the next needs from its start.
struct Foresight {
  std::set<std::uint64_t> written_regions;
  std::map<state::WordKey, std::vector<SignalRecord>> late_signals;
};

}  // namespace inflight::check
