#pragma once

#include "config/machine.h"
#include "frontend/simt/kernel.h"
#include "op/outline.h"

namespace inflight::simt {

inline std::vector<Outline::Queue> outline_queues(const Machine& machine) {
  std::vector<Outline::Queue> queues;
  for (const Machine::Queue& queue : machine.queues) {
    queues.push_back({.counter = queue.counter,
                      .in_order = queue.in_order,
                      .counts_groups = machine.counters[queue.counter].counts_groups,
                      .guards_registers = machine.counters[queue.counter].hold.has_value()});
    for (const CounterId counter : machine.counters.ids()) {
      if (machine.counters[counter].implies == queue.counter) queues.back().implied_by = counter;
    }
  }
  return queues;
}

/// An outline with no steps yet.
inline Outline blank_outline(const Machine& machine, const Kernel& kernel, bool fixes_block) {
  return {.queues = outline_queues(machine),
          .lacks_other_waves = kernel.launch().waves == 1 && !fixes_block,
          .assumes_addresses = kernel.options().assume};
}

inline Outline::Queues queues_of(const Machine& machine, std::optional<OperationId> operation) {
  if (!operation) return 0;
  const auto queue = machine.operations[*operation].queue;
  return queue ? Outline::Queues{1} << index_of(*queue) : 0;
}

/// The queues on which a transfer or an instruction may hold its registers.
inline Outline::Queues holds_of(const Machine& machine, std::optional<OperationId> operation) {
  Outline::Queues queues = 0;
  if (!operation) return queues;
  for (const QueueId queue : machine.operations[*operation].also_holds)
    queues |= Outline::Queues{1} << index_of(queue);
  return queues;
}

inline Outline::Queues holds_of(const Machine& machine, const Compute& compute) {
  const auto queue = machine.pipes[compute.pipe].also_holds;
  return queue ? Outline::Queues{1} << index_of(*queue) : 0;
}

}  // namespace inflight::simt
