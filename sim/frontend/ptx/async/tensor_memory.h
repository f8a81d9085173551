#pragma once

#include "frontend/ptx/exec/code.h"

/// Tensor memory: 128 lanes of 32-bit cells. An address has the lane in its high half, and the
/// column in its low half.
namespace inflight::ptx {

constexpr std::uint32_t kTensorLanes = 128;

/// Some lanes of some columns, relative to an address.
struct Cells {
  std::uint32_t columns = 0;
  std::uint32_t lanes = kTensorLanes;
  /// The same lanes of each quarter, not just those of one.
  bool in_every_quarter = false;
  /// If set, the same cells again, this many columns on.
  std::optional<std::uint32_t> second = std::nullopt;
};

Footprint tensor_cells(const Warp& warp, const Operand& address, unsigned lane, const Cells& cells);

/// For cta_group::2. Gives up if the cluster is not made of pairs.
WorkgroupIndex first_of_pair(const Warp& warp);

void run_tensor_alloc(Warp& warp, const Instruction& instruction);
void run_tensor_dealloc(Warp& warp, const Instruction& instruction);
void run_tensor_relinquish(Warp& warp, const Instruction& instruction);

/// The bytes that a workgroup's allocations add up to; more than any chip has if that is not known.
std::uint64_t tensor_memory_needed(const Code& code);

}  // namespace inflight::ptx
