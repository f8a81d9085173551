#pragma once

#include <optional>
#include "config/machine.h"
#include "frontend/mosaic/type.h"
#include "op/op.h"

namespace inflight::mosaic {

/// One thread of a launch. A core is a workgroup, and its subcores are that workgroup's waves.
struct CoreId {
  std::uint32_t device = 0;
  std::uint32_t core = 0;
  std::uint32_t subcore = 0;
};

/// The rows of a machine that a TensorCore or a SparseCore uses, and what its arithmetic costs.
/// Whatever the machine lacks is reported by TextError.
struct Chip {
  Chip(const Machine& machine, bool sparse);

  /// The space behind a `#tpu.memory_space`.
  SpaceId space(std::string_view name) const;
  /// The room that a memref takes. A TensorCore's VMEM holds whole tiles.
  std::uint64_t padded_bytes(const Type& memref) const;
  /// One pass over a vector.
  Compute elementwise(const Type& vector, bool transcendental) const;
  /// `depth` multiplications for each element of `result`, on operands of type `factor`.
  Compute matmul(const Type& result, std::int64_t depth, const Type& factor, bool exact) const;
  /// The cost of holding a vector while each of its rows is reduced, if the registers run out.
  std::optional<Compute> spill_of(const Type& vector) const;
  /// Whether its rows are whole registers.
  static bool fills_lanes(const Type& vector);

  const Machine& machine;
  bool sparse;
  std::uint32_t cores;
  std::uint32_t subcores;
  Compute scalar;
  Compute branch;
  OperationId access;
  OperationId copy_in;
  OperationId copy_out;
  OperationId low_priority_copy;
  OperationId remote_copy;
};

}  // namespace inflight::mosaic
