#pragma once

#include <deque>
#include <memory>
#include <vector>
#include "model/memory/cache.h"
#include "model/memory/external_memory.h"

namespace inflight::model {

/// One device's memory side: its levels of cache, and the memory behind them.
class Levels {
 public:
  /// It has only the instances that `units` units use.
  Levels(const Machine& machine, std::uint32_t units, Timebase& timebase,
         Transactions& transactions, const MemoryBinder* own_memory);

  /// Where the unit's requests go.
  Target& nearest_to(std::uint32_t unit) { return instance_for(0, unit); }
  /// No response is given less than this long before its time.
  Cycle notice(tlm::tlm_command command) const;
  /// Null if the memory is the config's.
  ExternalMemory* external() const { return external_; }
  void report(Listener& listener) const;

 private:
  Target& instance_for(std::size_t level, std::size_t user);

  std::vector<std::vector<std::unique_ptr<Cache>>> caches_;
  std::unique_ptr<Target> memory_;
  ExternalMemory* external_ = nullptr;
};

}  // namespace inflight::model
