#include "model/unit/engine_cache.h"

#include <algorithm>

namespace inflight::model {

EngineCache::Answer EngineCache::read(const Access& access) {
  const CacheTags::Lookup& lookup = tags_.look_up(access, 0, recent_, CacheTags::Use::fetch);
  if (lookup.missed_lines == 0) {
    return {std::ranges::all_of(lookup.awaited, [&](CacheTags::MissId miss) {
      return has_arrived_[miss - recent_.first];
    })};
  }
  has_arrived_.push_back(false);
  return {false, recent_.first + recent_.count++};
}

void EngineCache::note_arrival(CacheTags::MissId miss) {
  has_arrived_[miss - recent_.first] = true;
  for (; !has_arrived_.empty() && has_arrived_.front(); has_arrived_.pop_front()) {
    ++recent_.first;
    --recent_.count;
  }
}

}  // namespace inflight::model
