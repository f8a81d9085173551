#pragma once

#include <array>
#include <optional>

#include "config/machine.h"
#include "frontend/amdgpu/decode/opcode.h"
#include "frontend/amdgpu/generation.h"

namespace inflight::amdgpu {

/// The rows of a machine that AMDGPU instructions map to.
struct Target {
  /// Throws TextError if the machine lacks one.
  explicit Target(const Machine& chip);

  PipeId pipe(Unit unit) const { return pipes[index_of(unit)]; }
  /// The SGPRs that a lane mask takes.
  unsigned mask_registers() const { return lanes / 32; }

  const Machine& machine;
  const Generation& generation;
  unsigned lanes;
  SpaceId lds;
  std::array<PipeId, 5> pipes{};
  OperationId load, store, ds, scalar_load, message, async_load;
  OperationId flat_load, flat_store, flat_ds;
  std::optional<OperationId> async_store, tensor, prefetch;
  std::optional<OperationId> invalidate, write_back, write_back_and_invalidate, scalar_invalidate,
      scalar_write_back;
  /// The counters that take over from an interlock: in replay mode, and in expert scheduling mode.
  std::optional<CounterId> replay_counter, source_counter, result_counter;
};

}  // namespace inflight::amdgpu
