#include "check/order/upkeep.h"

#include <algorithm>

namespace inflight::check {

Upkeep::Upkeep(const Machine& machine, const Launch& launch)
    : machine_(machine), waves_(launch.waves) {
  for (const Machine::Rule& rule : machine.rules) {
    if (rule.scope == Machine::Rule::Scope::drained)
      operations_ |= std::uint64_t{1} << index_of(rule.through);
  }
  for (const OperationId id : machine.operations.ids()) {
    if (machine.operations[id].invalidates || machine.operations[id].writes_back)
      operations_ |= std::uint64_t{1} << index_of(id);
  }
}

std::vector<std::span<const Upkeep::Event>> Upkeep::after(const Access& earlier,
                                                          OperationId operation, WaveIndex first,
                                                          std::uint32_t waves) const {
  std::vector<std::span<const Event>> found;
  const auto end = events_.lower_bound({operation, first + waves});
  for (auto issuer = events_.lower_bound({operation, first}); issuer != end; ++issuer) {
    const auto next = std::ranges::partition_point(issuer->second, [&](const Event& event) {
      return !event.follows_issue_of(earlier, machine_);
    });
    if (next != issuer->second.end()) found.emplace_back(next, issuer->second.end());
  }
  return found;
}

const Access* Upkeep::behind(const Access& earlier, OperationId operation,
                             const WaveOrder& wave) const {
  for (const std::span<const Event> events :
       after(earlier, operation, earlier.wave - earlier.wave % waves_, waves_)) {
    if (wave.clock().covers(events.front().access.done)) return &events.front().access;
  }
  return nullptr;
}

}  // namespace inflight::check
