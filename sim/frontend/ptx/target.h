#pragma once

#include <optional>

#include "config/machine.h"

namespace inflight::ptx {

constexpr unsigned kLanes = 32;
constexpr unsigned kWarpsPerGroup = 4;

/// The rows of a machine that PTX instructions map to.
struct Target {
  /// Rows that only chips with tensor memory have.
  struct TensorMemory {
    SpaceId space;
    OperationId allocate, load, store, copy, mma, mma_operand, commit;
  };

  /// Throws InputError if the machine does not run PTX.
  explicit Target(const Machine& chip);

  CounterId counter_of(OperationId operation) const { return *machine.counter_of(operation); }
  /// The cycles that one SIMD's matrix pipe needs for `flops` on operands of `bits` each.
  std::uint32_t matrix_cycles(double flops, unsigned bits) const;

  const Machine& machine;
  SpaceId shared{};
  PipeId control{}, branch{}, predicate{}, integer{}, logic{}, vector{}, transcendental{},
      shuffle{}, matrix{};
  OperationId load{}, store{}, shared_load{}, shared_store{}, barrier_use{}, barrier_end{};
  OperationId async_load{}, bulk_load{}, bulk_store{}, bulk_store_read{};
  std::optional<OperationId> wgmma, unused_load, remote_store;
  std::optional<TensorMemory> tmem;
};

}  // namespace inflight::ptx
