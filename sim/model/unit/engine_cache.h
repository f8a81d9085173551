#pragma once

#include <deque>
#include <optional>

#include "model/memory/cache_tags.h"

namespace inflight::model {

/// A cache inside an engine. A read ends there only if all its lines have arrived. Any other goes
/// on whole, and the next level has it wait for what is already on its way.
class EngineCache {
 public:
  struct Answer {
    bool hits = false;
    /// Set if the read brings new lines.
    std::optional<CacheTags::MissId> miss = std::nullopt;
  };

  EngineCache(std::uint64_t size, std::uint32_t line) : tags_({.size = size, .line = line}) {}

  Answer read(const Access& access);
  void note_arrival(CacheTags::MissId miss);

 private:
  CacheTags tags_;
  CacheTags::RecentMisses recent_;
  std::deque<bool> has_arrived_;  // by recent miss
};

}  // namespace inflight::model
