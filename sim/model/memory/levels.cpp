#include "model/memory/levels.h"

#include "model/memory/memory.h"
#include "model/names.h"

namespace inflight::model {

Levels::Levels(const Machine& machine, std::uint32_t units, Timebase& timebase,
               Transactions& transactions, const MemoryBinder* own_memory) {
  if (own_memory != nullptr) {
    auto external = std::make_unique<ExternalMemory>("memory", timebase, *own_memory);
    external_ = external.get();
    memory_ = std::move(external);
  } else {
    memory_ = std::make_unique<Memory>("memory", timebase, machine);
  }

  caches_.resize(machine.caches.size());
  for (auto level = static_cast<unsigned>(caches_.size()); level-- > 0;) {
    const Machine::Cache& config = machine.caches[level];
    for (std::uint32_t i = 0; i < std::min(config.instances, units); ++i) {
      caches_[level].push_back(std::make_unique<Cache>(object_name("cache", config.name, i).c_str(),
                                                       timebase, config, level, transactions));
      caches_[level].back()->to_next_level.socket.bind(instance_for(level + 1, i).socket);
    }
  }
}

Target& Levels::instance_for(std::size_t level, std::size_t user) {
  if (level == caches_.size()) return *memory_;
  return *caches_[level][user % caches_[level].size()];
}

Cycle Levels::notice(tlm::tlm_command command) const {
  // Unless some level makes requests wait, all below the first answer in the cycle in which it
  // asks.
  Cycle least = memory_->least_latency(command);
  bool is_late = memory_->holds_back();
  for (auto level = caches_.rbegin(); level != caches_.rend(); ++level) {
    const Cache& cache = *level->front();
    least = is_late ? std::min(least, cache.least_latency(command)) : cache.least_latency(command);
    is_late |= cache.holds_back();
  }
  return least;
}

void Levels::report(Listener& listener) const {
  for (const auto& level : caches_) {
    for (const auto& cache : level) cache->report(listener);
  }
  memory_->report(listener);
}

}  // namespace inflight::model
