#include "config/machine.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/error.h"
#include "text/strings.h"

namespace inflight {

Machine Machine::as_coprocessor() const {
  Machine machine = *this;
  machine.units = coprocessor.units;
  machine.unit.simds = coprocessor.simds;
  // One more wave is the sequencer that serves them.
  machine.unit.max_workgroup_waves = coprocessor.simds + 1;
  machine.unit.waves_per_simd = 2;
  machine.unit.max_workgroups = 1;
  return machine;
}

const Machine::Cache* Machine::l2() const {
  const auto level = std::ranges::find(caches, "l2", &Cache::name);
  return level == caches.end() ? nullptr : &*level;
}

std::optional<CounterId> Machine::counter_of(OperationId operation) const {
  const std::optional<QueueId> queue = operations[operation].queue;
  return queue ? std::optional(queues[*queue].counter) : std::nullopt;
}

const Machine::Rule* Machine::rule_for(std::optional<SpaceId> space, Rule::Scope scope,
                                       OperationId earlier, OperationId later) const {
  for (const Rule& rule : rules) {
    if (rule.space == space && rule.scope == scope &&
        (rule.earlier >> index_of(earlier) & 1) != 0 && (rule.later >> index_of(later) & 1) != 0) {
      return &rule;
    }
  }
  return nullptr;
}

void fail_missing_row(std::string_view what, std::string_view name,
                      const std::vector<std::string>& names) {
  throw TextError(fmt::format("the chip has no {} '{}'{}", what, name, suggestion(name, names)));
}

}  // namespace inflight
