// The matrix instructions that four warps issue together.

#include <fmt/core.h>

#include "frontend/ptx/async/barriers.h"
#include "frontend/ptx/exec/addressing.h"
#include "frontend/ptx/kinds.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;
using simt::Role;

constexpr std::uint32_t kRows = 64;
constexpr std::uint32_t kWarpgroupDepthBytes = 32;

CounterId counter_of(const Warp& warp) { return warp.target().counter_of(*warp.target().wgmma); }

/// A group is complete only once all four warps have issued it. This barrier stands for that.
Barrier warpgroup_of(const Warp& warp) {
  return {barrier_id::kFirstWarpgroup + warp.number() / kWarpsPerGroup, kWarpsPerGroup};
}

void catch_up(Warp& warp) {
  if (!std::exchange(warp.history.ahead_of_warpgroup, false)) return;
  warp.emit_beside(AwaitPhase{.barrier = warpgroup_of(warp), .own_phase = true});
}

/// Compilers move arithmetic across the fence, and the assembler mends that. So only a batch that
/// has no fence at all is reported.
void require_fence(Warp& warp, const Instruction& instruction) {
  History& history = warp.history;
  if (history.fenced_for_wgmma) return;
  const auto was_used = [&](RegisterRange range) {
    const auto first = history.unfenced_registers.begin() + range.first;
    return std::find(first, first + range.count, true) != first + range.count;
  };
  if (history.issued_wgmma && std::ranges::none_of(instruction.writes, was_used)) return;
  warp.remark(Remark::Level::error, kind::kWgmmaFence.name,
              history.issued_wgmma
                  ? "no wgmma.fence lies between this wgmma and another use of its registers"
                  : "no wgmma.fence comes before the first wgmma");
}

/// Wgmmas in flight may share a fragment of A, or an accumulator of one shape. A register that
/// changes its part must be free, as for any other instruction.
void require_same_parts(Warp& warp, const Instruction& instruction) {
  constexpr std::uint16_t kFragmentOfA = 1;
  std::vector<std::uint16_t>& parts = warp.history.wgmma_parts;
  parts.resize(warp.kernel().launch().register_limit);
  const auto take = [&](const RegisterRange& range, std::uint16_t part) {
    const auto own = std::span(parts).subspan(range.first, range.count);
    if (std::ranges::any_of(own, [&](std::uint16_t old) { return old != 0 && old != part; }))
      warp.emit_beside(Compute{.cycles = 0}).reads = {&range, 1};
    std::ranges::fill(own, part);
  };
  for (const RegisterRange& range : instruction.fragments) take(range, kFragmentOfA);
  for (const RegisterRange& range : instruction.accumulators)
    take(range, static_cast<std::uint16_t>(instruction.matrix.columns));
}

void run_warpgroup_mma(Warp& warp, const Instruction& instruction) {
  if (warp.lanes() != kAllLanes ||
      round_up(warp.number() + 1, kWarpsPerGroup) > warp.kernel().launch().waves) {
    throw GiveUp{"a wgmma needs all 128 threads of a warpgroup"};
  }
  require_fence(warp, instruction);
  require_same_parts(warp, instruction);
  warp.history.issued_wgmma = true;
  warp.unused_loads.start_wgmma();
  warp.lane_order.synchronise();
  const std::size_t operands = instruction.operands.size();
  const std::uint32_t element_bytes = instruction.matrix.element_bits / 8;
  const bool can_transpose = element_bytes == 2;
  const auto tile = [&](std::size_t operand, std::uint32_t rows, std::size_t transposed) {
    return Tile{warp.require(instruction[operand], 0, "the matrix descriptor"), rows, element_bytes,
                can_transpose && instruction[transposed].value != 0};
  };
  const Tile b = tile(2, instruction.matrix.columns, operands - 1);
  const Tile a = instruction[1].is(Kind::list) ? Tile{} : tile(1, kRows, operands - 2);
  const Footprint& bytes = require_in_bounds(warp, warp.kernel().tiles().of(b, a));
  for (const RegisterRange range : instruction.accumulators)
    warp.registers.forget(range, warp.workgroup().shared.inputs);

  // All four warps need the operands ready, but shared memory delivers them once.
  const OperationId operation = *warp.target().wgmma;
  const bool leads = warp.number() % kWarpsPerGroup == 0;
  const std::uint32_t cycles = std::get<Compute>(instruction.op.action).cycles;
  warp.emit(Transfer{.operation = operation,
                     .source = leads ? bytes : Footprint{},
                     .cycles = cycles,
                     .filled_registers = static_cast<std::uint16_t>(
                         instruction.fragments.empty() ? 0 : instruction[0].parts.size())});
  if (!leads) warp.emit(Transfer{.operation = operation, .extends = true, .source = bytes});
  if (warp.kernel().code().serialising_line() == 0) return;
  // That costs time, but the kernel must not rely on it.
  const Machine& machine = warp.target().machine;
  warp.emit(Sleep{cycles + static_cast<std::uint32_t>(
                               machine.engines[machine.operations[operation].engine].latency)});
}

void run_fence(Warp& warp, const Instruction& /*instruction*/) {
  History& history = warp.history;
  history.fenced_for_wgmma = true;
  std::fill(history.unfenced_registers.begin(), history.unfenced_registers.end(), false);
}

void run_warpgroup_commit(Warp& warp, const Instruction& /*instruction*/) {
  warp.emit(Commit{counter_of(warp)});
  catch_up(warp);
  warp.emit(Arrive{.barrier = warpgroup_of(warp)});
  warp.history.ahead_of_warpgroup = true;
  warp.history.fenced_for_wgmma = false;
}

void run_warpgroup_wait(Warp& warp, const Instruction& instruction) {
  warp.emit(Wait{counter_of(warp), static_cast<std::uint32_t>(instruction[0].value)});
  catch_up(warp);
  if (instruction[0].value == 0) warp.unused_loads.complete_wgmmas();
  // The warp runs it as one, and libraries let a single thread signal right behind it.
  warp.lane_order.synchronise();
}

/// Until it is waited for, a wgmma owns the registers of A as it does those of the result.
void list_fragments(Instruction& instruction) {
  add_registers(instruction[0], instruction.accumulators);
  if (instruction[1].is(Kind::list)) add_registers(instruction[1], instruction.fragments);
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const bool is_owned = instruction[i].is(Kind::list);
    is_owned ? add_registers(instruction[i], instruction.writes)
             : add_registers(instruction[i], instruction.reads);
  }
}

void decode_warpgroup_mma(Decoder& d) {
  Instruction& instruction = d.instruction;
  if (d.has("sp")) return d.refuse("a sparse wgmma");
  std::string_view shape = d.find("m64n");
  consume_prefix(shape, "m64n");
  const std::int64_t columns = parse_integer(shape.substr(0, shape.find('k'))).value_or(0);
  if (columns < 8 || columns > 256) throw TextError("expected a shape from m64n8 to m64n256");
  const std::uint32_t element_bytes = d.types().size() > 1 ? type_bytes(d.types()[1]) : 1;
  const MatrixShape matrix{kRows, static_cast<std::uint32_t>(columns), 8 * element_bytes};
  instruction.matrix = matrix;
  const bool a_in_registers = instruction.operands.size() > 1 && instruction[1].is(Kind::list);
  const std::string_view transposable = a_in_registers ? "dvssssn" : "dsssssnn";
  d.use(run_warpgroup_mma, Role::effect, element_bytes == 2 ? transposable : "dvss?ss");
  const double flops =
      2.0 * kRows / kWarpsPerGroup * matrix.columns * kWarpgroupDepthBytes / element_bytes;
  instruction.op.action =
      Compute{d.target.matrix, d.target.matrix_cycles(flops, matrix.element_bits)};
  list_fragments(instruction);
}

}  // namespace

bool decode_wgmma(Decoder& d) {
  if (d.name() != "wgmma") return false;
  if (!d.target.wgmma)
    throw TextError(fmt::format("{} has no wgmma; try --config h100", d.target.machine.name));
  const std::string_view verb = d.word(1);
  if (verb == "mma_async") {
    decode_warpgroup_mma(d);
  } else if (verb == "fence") {
    d.use(run_fence, Role::effect, "");
  } else if (verb == "commit_group") {
    d.use(run_warpgroup_commit, Role::effect, "");
  } else if (verb == "wait_group") {
    d.use(run_warpgroup_wait, Role::effect, "n");
  } else {
    d.refuse("this form of wgmma");
  }
  return true;
}

}  // namespace inflight::ptx
