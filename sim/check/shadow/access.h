#pragma once

#include "check/findings/race.h"
#include "check/order/clock.h"
#include "config/machine.h"
#include "op/op.h"

namespace inflight::check {

/// One side of one transfer, as the shadow state remembers it.
struct Access {
  Stamp done;  ///< The event that completes it.
  const Site* site = nullptr;
  WaveIndex wave = 0;
  Epoch step = 0;  ///< The wave's step that issued it.
  OperationId operation{};
  bool writes = false;
  bool atomic = false;
  bool is_signal = false;
  bool is_copy = false;
  bool lags = false;
  /// Of a register: the transfer only reads it.
  bool borrows = false;
  MemoryScope scope = MemoryScope::coherent;
  /// Set if `done` is the end of a hold on registers, and not that of the operation.
  std::optional<QueueId> held_on = std::nullopt;
  /// For a copy out of global memory, the bytes that it brings.
  const Shape* source = nullptr;
  Address source_base = 0;
  Contents contents = {};

  /// A later operation that a pipeline keeps behind it.
  mutable std::optional<OperationId> followed_by = std::nullopt;
  /// Its place among the accesses to its workgroup's scratchpads; 0 once all its bytes are
  /// overwritten.
  mutable std::uint32_t number = 0;

  Moment moment() const { return {wave, step, site->line}; }
  std::optional<QueueId> queue(const Machine& machine) const {
    return held_on ? held_on : machine.operations[operation].queue;
  }
};

/// An access together with its bytes.
struct Touch {
  const Access& access;
  const Footprint& bytes;
};

enum class Sameness : std::uint8_t { same, different, unknown };

/// Whether two writes put equal values in the bytes that they share.
Sameness compare_contents(const Touch& a, const Touch& b);

}  // namespace inflight::check
