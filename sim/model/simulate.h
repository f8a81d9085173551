#pragma once

#include <functional>
#include <string_view>

#include "config/machine.h"
#include "model/events.h"
#include "op/program.h"

namespace inflight::model {

struct MemoryBinder;

/// Takes a value change dump, piece by piece.
using VcdSink = std::function<void(std::string_view)>;

struct Options {
  const MemoryBinder* own_memory = nullptr;
  /// The most cycles that a unit runs in one activation. It changes no result, only the speed.
  Cycle run_ahead = 4096;
  /// So many of the first units have ports for their signals.
  std::uint32_t observed_units = 0;
  /// If set, it gets those signals.
  VcdSink vcd = {};
};

/// Runs an execution in time. Returns whether every wave ended.
/// SystemC elaborates once, so a process can call this only once.
bool simulate(const Launch& launch, Execution& execution, const Machine& machine,
              Listener& listener, const Options& options = {});

}  // namespace inflight::model
