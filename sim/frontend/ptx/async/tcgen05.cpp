// The instructions that read and write tensor memory.

#include <fmt/core.h>

#include "frontend/ptx/async/mbarriers.h"
#include "frontend/ptx/async/tensor_memory.h"
#include "frontend/ptx/exec/addressing.h"
#include "frontend/ptx/kinds.h"
#include "state/phase_counter.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;
using simt::Role;

constexpr std::uint32_t kDepthBytes = 32;

const Target::TensorMemory& tmem_of(const Warp& warp) { return *warp.target().tmem; }

void expect_fence(const Warp& warp) {
  if (!warp.history.synchronised_since_tensor_fence) return;
  warp.remark(Remark::Level::warning, kind::kTensorFence.name,
              "the ISA asks for tcgen05.fence::after_thread_sync between a barrier and this; "
              "compilers leave it out");
}

Footprint own_cells(const Warp& warp, const Instruction& instruction) {
  const bool loads = instruction.writes_first_operand;
  Cells cells{instruction.matrix.columns, instruction.matrix.rows};
  if (instruction.operands.size() == 3)
    cells.second = static_cast<std::uint32_t>(instruction[loads ? 2 : 1].value);
  expect_fence(warp);
  return tensor_cells(warp, instruction[loads ? 1 : 0], warp.first_lane(), cells);
}

void run_tmem_load(Warp& warp, const Instruction& instruction) {
  const Footprint cells = own_cells(warp, instruction);
  warp.registers.forget(instruction[0], warp.lanes(), warp.workgroup().shared.inputs);
  // The hardware makes a use of the registers wait, so they are not the transfer's to guard.
  warp.emit(instruction.op.action);
  warp.emit(Transfer{.operation = tmem_of(warp).load, .source = cells});
}

void run_tmem_store(Warp& warp, const Instruction& instruction) {
  warp.emit(
      Transfer{.operation = tmem_of(warp).store, .destination = own_cells(warp, instruction)});
}

template <OperationId Target::TensorMemory::* kOperation>
void run_tmem_wait(Warp& warp, const Instruction& /*instruction*/) {
  warp.emit(Wait{warp.target().counter_of(tmem_of(warp).*kOperation)});
  warp.lane_order.synchronise();
}

/// With cta_group::2, the other workgroup of the pair does the same in its own memories.
void emit_for_both(Warp& warp, Transfer transfer) {
  warp.emit(transfer);
  if (!warp.instruction().has.pair) return;

  transfer.extends = true;
  transfer.cycles = 0;
  transfer.source.peer = transfer.destination.peer =
      first_of_pair(warp) + 1 - warp.workgroup().rank() % 2;
  warp.emit(transfer);
}

void run_copy(Warp& warp, const Instruction& instruction) {
  const MatrixShape& matrix = instruction.matrix;
  expect_fence(warp);
  warp.launch().guesses.copy_reached(warp.kernel().code().index_of(instruction));
  for_each_lane(warp.lanes(), [&](unsigned lane) {
    const Tile tile{.descriptor = warp.require(instruction[1], lane, "the matrix descriptor"),
                    .rows = matrix.rows,
                    .row_bytes = 4 * matrix.columns};
    emit_for_both(
        warp, Transfer{.operation = tmem_of(warp).copy,
                       .source = require_in_bounds(warp, warp.kernel().tiles().of(tile)),
                       .destination = tensor_cells(warp, instruction[0], lane, {matrix.columns})});
  });
  warp.lane_order.start_operation(warp);
}

/// The fields of an MMA's instruction descriptor.
struct MmaShape {
  MmaShape(std::uint32_t bits, bool is_pair)
      : workgroups(is_pair ? 2 : 1),
        rows((bits >> 24 & 31) * 16 / workgroups),
        columns((bits >> 17 & 63) * 8),
        is_sparse((bits >> 2 & 1) != 0),
        transposes_a((bits >> 15 & 1) != 0),
        transposes_b((bits >> 16 & 1) != 0) {}

  /// With 64 rows, a matrix takes half of each quarter's lanes, unless it is a pair's.
  Cells cells(std::uint32_t width) const {
    return rows == kTensorLanes || workgroups == 2 ? Cells{width} : Cells{width, 16, true};
  }
  /// A pair's 64 rows have the second half of their columns in the upper lanes.
  std::uint32_t result_columns() const {
    return workgroups == 2 && rows < kTensorLanes ? columns / 2 : columns;
  }

  std::uint32_t workgroups;
  std::uint32_t rows;  // in each of them
  std::uint32_t columns;
  bool is_sparse;
  bool transposes_a;
  bool transposes_b;
};

void issue_mma(Warp& warp, const Instruction& instruction, unsigned lane) {
  const bool is_scaled = instruction.has.block_scale;
  const std::uint32_t element_bits = instruction.matrix.element_bits;
  // Block-scaled kinds keep other things in the low bits of M.
  const MmaShape shape(warp.require_word(instruction[3], lane, "the instruction descriptor") &
                           ~(is_scaled ? 7U << 24 : 0),
                       instruction.has.pair);
  if (shape.is_sparse) throw GiveUp{"a sparse MMA is not replayed"};
  if ((shape.rows != 64 && shape.rows != kTensorLanes) || shape.columns == 0 ||
      shape.columns > 256) {
    throw GiveUp{fmt::format("an MMA of {} by {} is undefined", shape.rows, shape.columns)};
  }
  const auto tile = [&](std::size_t operand, std::uint32_t rows, bool is_transposed) {
    return Tile{warp.require(instruction[operand], lane, "the matrix descriptor"), rows,
                std::max(element_bits / 8, 1U), is_transposed};
  };
  const bool a_in_tmem = instruction[1].is(Kind::address);
  const Footprint& operands =
      warp.kernel().tiles().of(tile(2, shape.columns / shape.workgroups, shape.transposes_b),
                               a_in_tmem ? Tile{} : tile(1, shape.rows, shape.transposes_a));
  const Target& target = warp.target();
  const double flops =
      2.0 * kTensorLanes * shape.result_columns() * (8 * kDepthBytes) / element_bits;
  emit_for_both(
      warp,
      Transfer{.operation = tmem_of(warp).mma,
               .source = require_in_bounds(warp, operands),
               .destination =
                   tensor_cells(warp, instruction[0], lane, shape.cells(shape.result_columns())),
               .cycles = target.matrix_cycles(flops / target.machine.unit.simds, element_bits)});

  const auto read = [&](std::size_t operand, const Cells& cells) {
    emit_for_both(warp, Transfer{.operation = tmem_of(warp).mma_operand,
                                 .extends = true,
                                 .source = tensor_cells(warp, instruction[operand], lane, cells)});
  };
  if (a_in_tmem) read(1, shape.cells(kDepthBytes / 4));
  if (!is_scaled) return;
  read(4, {shape.rows / 32});
  read(5, {static_cast<std::uint32_t>(divide_up(shape.columns, 32))});
}

void run_mma(Warp& warp, const Instruction& instruction) {
  expect_fence(warp);
  for_each_lane(warp.lanes(), [&](unsigned lane) { issue_mma(warp, instruction, lane); });
  warp.lane_order.start_operation(warp);
}

void run_tmem_commit(Warp& warp, const Instruction& instruction) {
  for_each_lane(warp.lanes(), [&](unsigned lane) {
    const Mbarrier own(warp, instruction[0], lane);
    Transfer commit = own.access(tmem_of(warp).commit, false);
    commit.barrier = own.barrier;
    const auto arrive = [&](const Transfer& one) {
      warp.emit(Arrive{.barrier = *one.barrier, .after = one.operation});
    };
    if (instruction.operands.size() > 1)
      commit.multicast = multicast_mask(warp, instruction[1], lane);
    // The arrival, not a payment, tells the barrier.
    std::get<Transfer>(warp.emit(commit).action).barrier.reset();
    commit.multicast == 0
        ? arrive(commit)
        : state::for_each_destination(commit, warp.workgroup().cluster->front().index, arrive);
  });
}

void run_fence_after(Warp& warp, const Instruction& /*instruction*/) {
  warp.history.synchronised_since_tensor_fence = false;
}

/// The two numbers of a qualifier such as ".32x64b".
std::pair<std::uint32_t, std::uint32_t> shape_among(
    const Decoder& d, std::initializer_list<std::string_view> shapes) {
  const auto* const shape =
      std::ranges::find_if(shapes, [&](std::string_view name) { return d.has(name); });
  if (shape == shapes.end())
    throw TextError(fmt::format("expected a shape, such as .{}", *shapes.begin()));
  const std::vector<std::string_view> sides = split(shape->substr(0, shape->find('b')), 'x');
  return {static_cast<std::uint32_t>(parse_integer(sides[0]).value_or(0)),
          static_cast<std::uint32_t>(parse_integer(sides[1]).value_or(0))};
}

void decode_load_or_store(Decoder& d) {
  if (d.has("red")) return d.refuse("a reducing load from tensor memory");
  const auto [lanes, bits] = shape_among(d, {"32x32b", "16x64b", "16x128b", "16x256b", "16x32bx2"});
  const std::string offset = d.has("16x32bx2") ? "n" : "";
  if (d.word(1) == "ld") {
    d.use(run_tmem_load, Role::load, "da" + offset);
  } else {
    d.use(run_tmem_store, Role::effect, "a" + offset + "v");
  }
  const bool packs = d.has("pack::16b") || d.has("unpack::16b");
  d.instruction.matrix = {.rows = lanes, .columns = bits / 32 * d.repeat('x') * (packs ? 2 : 1)};
}

void decode_tensor_copy(Decoder& d) {
  const auto [rows, bits] =
      shape_among(d, {"128x256b", "128x128b", "64x128b", "32x128b", "4x256b"});
  d.use(run_copy, Role::copy, "as");
  d.instruction.matrix = {.rows = rows, .columns = bits / 32};
}

void decode_mma(Decoder& d) {
  for (const std::string_view form : {"ws", "sp", "ashift"}) {
    if (d.has(form)) return d.refuse(fmt::format("an MMA with .{}", form));
  }
  const std::string_view kind = d.find("kind::");
  const bool is_scaled = d.has("block_scale");
  const bool a_in_tmem = d.instruction.operands.size() > 1 && d.instruction[1].is(Kind::address);
  d.use(run_mma, Role::effect,
        std::string(a_in_tmem ? "aass" : "asss") + (is_scaled ? "aas" : "v?vs"));
  std::uint32_t& element_bits = d.instruction.matrix.element_bits;
  element_bits = kind.starts_with("kind::mxf4") ? 4 : 8;
  if (kind == "kind::f16") element_bits = 16;
  if (kind == "kind::tf32") element_bits = 32;
}

}  // namespace

bool decode_tcgen05(Decoder& d) {
  if (d.name() != "tcgen05") return false;
  if (!d.target.tmem)
    throw TextError(
        fmt::format("{} has no tensor memory; try --config b200", d.target.machine.name));
  const std::string_view verb = d.word(1);
  if (verb == "alloc") {
    d.use(run_tensor_alloc, Role::effect, "as");
  } else if (verb == "dealloc") {
    d.use(run_tensor_dealloc, Role::effect, "ss");
  } else if (verb == "relinquish_alloc_permit") {
    d.use(run_tensor_relinquish, Role::effect, "");
  } else if (verb == "ld" || verb == "st") {
    decode_load_or_store(d);
  } else if (verb == "wait::ld" || verb == "wait::st") {
    d.use(verb == "wait::st" ? run_tmem_wait<&Target::TensorMemory::store>
                             : run_tmem_wait<&Target::TensorMemory::load>,
          Role::effect, "");
  } else if (verb == "cp") {
    decode_tensor_copy(d);
  } else if (verb == "mma") {
    decode_mma(d);
  } else if (verb == "commit") {
    d.use(run_tmem_commit, Role::effect, "a?s");
  } else if (verb.starts_with("fence::")) {
    d.use(verb == "fence::after_thread_sync" ? run_fence_after : run_nothing, Role::quiet, "");
  } else {
    d.refuse(fmt::format("tcgen05.{}", verb));
  }
  return true;
}

}  // namespace inflight::ptx
