#pragma once

#include <functional>
#include <optional>

#include "config/machine.h"
#include "model/simulate.h"
#include "op/program.h"
#include "profile/profile.h"

namespace inflight::replay {

/// Runs the model in a child process, since SystemC elaborates only once in each. Returns nothing
/// if some wave never ended. `on_progress` is called in the child, with the workgroups that have
/// ended and the cycle.
std::optional<profile::Profile> run_timed_pass(
    const Launch& launch, Execution& execution, const Machine& machine,
    const std::function<void(std::uint32_t, Cycle)>& on_progress = {},
    const model::MemoryBinder* own_memory = nullptr);

/// Runs the model in this process, and shows `on_op` each Op as its wave comes to it. A process can
/// do so only once, so call it within run_in_child.
void watch_timed_pass(const Program& program, const Machine& machine, model::Listener& listener,
                      const std::function<void(WaveIndex, const Op&)>& on_op);

}  // namespace inflight::replay
