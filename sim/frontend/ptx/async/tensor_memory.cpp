#include "frontend/ptx/async/tensor_memory.h"

#include <fmt/core.h>

#include "frontend/ptx/async/barriers.h"
#include "frontend/ptx/exec/lane_data.h"

namespace inflight::ptx {
namespace {

constexpr Address kCellBytes = 4;
constexpr Address kColumnBytes = kTensorLanes * kCellBytes;
constexpr std::uint32_t kQuarter = kTensorLanes / 4;

std::uint64_t all_columns(const Warp& warp) {
  return warp.target().machine.spaces[warp.target().tmem->space].size / kColumnBytes;
}

std::uint32_t require_columns(const Warp& warp, const Operand& operand) {
  constexpr std::uint32_t kFewest = 32;
  const std::uint32_t columns =
      warp.require_word(operand, warp.first_lane(), "the number of columns");
  if (!std::has_single_bit(columns) || columns < kFewest || columns > all_columns(warp)) {
    throw GiveUp{fmt::format("{} columns are undefined: it must be a power of two from {} to {}",
                             columns, kFewest, all_columns(warp))};
  }
  return columns;
}

/// Compilers OR offsets into the address, so a block is aligned to its size.
std::uint32_t first_free(const WorkgroupState& workgroup, std::uint32_t columns) {
  std::uint32_t first = 0;
  for (const auto& [start, size] : workgroup.tensor_blocks) {
    if (start < first + columns && first < start + size)
      first = (start + size + columns - 1) / columns * columns;
  }
  return first;
}

void emit_allocation(Warp& warp, std::uint32_t first, std::uint32_t columns, bool frees) {
  const Target::TensorMemory& tmem = *warp.target().tmem;
  ShapeTable& shapes = warp.kernel().footprints().shapes();
  warp.emit(Allocate{tmem.allocate,
                     shapes.contiguous(tmem.space, first * kColumnBytes, columns * kColumnBytes),
                     frees});
}

}  // namespace

Footprint tensor_cells(const Warp& warp, const Operand& address, unsigned lane,
                       const Cells& cells) {
  const std::uint32_t origin =
      warp.require_word(address.parts[0], lane, "the tensor memory address") +
      static_cast<std::uint32_t>(address.value);
  const Address first_lane = origin >> 16;
  const Address first_column = origin & 0xffff;
  const Address quarters = cells.in_every_quarter ? 4 : 1;
  if (first_lane + (quarters - 1) * kQuarter + cells.lanes > kTensorLanes) {
    throw GiveUp{fmt::format("from lane {} on, this reaches past the last lane of tensor memory",
                             first_lane)};
  }
  ShapeTable& shapes = warp.kernel().footprints().shapes();
  const SpaceId space = warp.target().tmem->space;
  if (cells.lanes == kTensorLanes)
    return shapes.contiguous(space, first_column * kColumnBytes, cells.columns * kColumnBytes);

  std::vector<ByteRange> runs;
  const auto add_columns = [&](Address first) {
    for (Address column = first; column < first + cells.columns; ++column) {
      for (Address quarter = 0; quarter < quarters; ++quarter) {
        const Address begin =
            column * kColumnBytes + (first_lane + quarter * kQuarter) * kCellBytes;
        runs.push_back({begin, begin + cells.lanes * kCellBytes});
      }
    }
  };
  add_columns(first_column);
  if (cells.second) add_columns(first_column + *cells.second);
  return shapes.footprint(space, runs);
}

WorkgroupIndex first_of_pair(const Warp& warp) {
  if (warp.kernel().launch().cluster % 2 != 0)
    throw GiveUp{"give --cluster: cta_group::2 needs clusters of whole pairs"};
  return warp.workgroup().index & ~1U;
}

void run_tensor_alloc(Warp& warp, const Instruction& instruction) {
  WorkgroupState& workgroup = warp.workgroup();
  const std::uint32_t columns = require_columns(warp, instruction[1]);
  if (columns > workgroup.largest_next_allocation) {
    warp.remark(Remark::Level::error, "allocation",
                workgroup.largest_next_allocation == 0
                    ? "this allocates after tcgen05.relinquish_alloc_permit"
                    : "this allocates more columns than an earlier tcgen05.alloc did");
  }
  workgroup.largest_next_allocation = std::min(workgroup.largest_next_allocation, columns);
  const std::uint32_t first = first_free(workgroup, columns);
  if (first + columns > all_columns(warp)) {
    throw GiveUp{
        fmt::format("the workgroup holds too many columns for {} more; a wait for its own "
                    "tcgen05.dealloc is not replayed",
                    columns)};
  }
  workgroup.tensor_blocks[first] = columns;
  emit_allocation(warp, first, columns, false);
  if (instruction.has.pair) {
    const Barrier pair{.id = barrier_id::kPair, .members = 2, .peer = first_of_pair(warp)};
    warp.emit(Arrive{pair});
    warp.emit(AwaitPhase{.barrier = pair, .own_phase = true});
  }

  const Footprint word = shared_bytes_at(
      warp, shared_address(warp, instruction[0], warp.first_lane(), "the result's address"), 4);
  workgroup.shared.known.store(word.base, 4, {first, true});
  warp.emit(Transfer{.operation = warp.target().shared_store, .destination = word});
}

void run_tensor_dealloc(Warp& warp, const Instruction& instruction) {
  const std::uint32_t first =
      warp.require_word(instruction[0], warp.first_lane(), "the tensor memory address") & 0xffff;
  const std::uint32_t columns = require_columns(warp, instruction[1]);
  auto& blocks = warp.workgroup().tensor_blocks;
  blocks.erase(blocks.lower_bound(first), blocks.lower_bound(first + columns));
  emit_allocation(warp, first, columns, true);
}

void run_tensor_relinquish(Warp& warp, const Instruction& /*instruction*/) {
  warp.workgroup().largest_next_allocation = 0;
}

std::uint64_t tensor_memory_needed(const Code& code) {
  std::uint64_t columns = 0;
  for (const Instruction& instruction : code.instructions()) {
    if (instruction.run == run_tensor_alloc)
      columns += static_cast<std::uint16_t>(code.constant(instruction[1]).value_or(UINT16_MAX));
  }
  return columns * kColumnBytes;
}

}  // namespace inflight::ptx
