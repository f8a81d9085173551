#pragma once

#include "config/machine.h"
#include "model/events.h"
#include "op/program.h"

namespace inflight::model {

struct MemoryBinder;

/// Runs an execution in time. Returns whether every wave ended.
/// SystemC elaborates once, so a process can call this only once.
bool simulate(const Launch& launch, Execution& execution, const Machine& machine,
              Listener& listener, const MemoryBinder* own_memory = nullptr);

}  // namespace inflight::model
