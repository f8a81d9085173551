// Branches, exits, and instructions that change nothing that is followed.

#include <fmt/core.h>

#include "frontend/ptx/async/barriers.h"
#include "frontend/ptx/exec/warp.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using simt::Role;

void emit_jump(Warp& warp, const Instruction& instruction) {
  if (const auto* usual = std::get_if<Compute>(&instruction.op.action)) {
    Compute compute = *usual;
    compute.jumps = true;
    warp.emit(compute);
  }
}

void run_branch(Warp& warp, const Instruction& instruction) {
  const auto target = static_cast<std::uint32_t>(instruction[0].value);
  if (target != warp.paths.position()) emit_jump(warp, instruction);
  warp.paths.jump(warp.lanes(), target);
}

void run_indexed_branch(Warp& warp, const Instruction& instruction) {
  const std::vector<Operand>& labels = instruction[1].parts;
  for (LaneMask left = warp.lanes(); left != 0;) {
    const auto index_in = [&](unsigned lane) {
      return warp.require_word(instruction[0], lane, "the branch");
    };
    const std::uint32_t index = index_in(simt::first_lane(left));
    if (index >= labels.size()) throw GiveUp{fmt::format("the table has no target {}", index)};
    LaneMask alike = 0;
    for_each_lane(left, [&](unsigned lane) { alike |= LaneMask{index_in(lane) == index} << lane; });
    warp.paths.jump(alike, static_cast<std::uint32_t>(labels[index].value));
    left &= ~alike;
  }
  emit_jump(warp, instruction);
}

void run_exit(Warp& warp, const Instruction& /*instruction*/) {
  warp.paths.end(warp.lanes());
  if (!warp.paths.has_ended()) return;

  leave_barriers(warp);
  warp.emit(End{});
}

void run_trap(Warp& /*warp*/, const Instruction& instruction) {
  throw GiveUp{.reason = fmt::format("the wave reaches {}", instruction.site.mnemonic),
               .aborts = instruction.site.mnemonic == "trap"};
}

void run_sleep(Warp& warp, const Instruction& instruction) {
  constexpr double kLongestSleep = 1e-3;
  const Scalar nanoseconds = warp.registers.read_lane(instruction[0], warp.first_lane());
  const double seconds = std::min(static_cast<double>(nanoseconds.bits) * 1e-9, kLongestSleep);
  warp.emit(Sleep{static_cast<std::uint32_t>(seconds * warp.target().machine.clock_hz)});
}

/// A branch holds its warp whether it is taken or not.
void decode_branch(Decoder& d, Handler handler, std::string_view pattern) {
  d.use(handler, Role::quiet, pattern);
  d.instruction.flow = Flow::jump;
  d.instruction.op.action = d.instruction.idle.action =
      Compute{.pipe = d.target.branch,
              .cycles = d.target.machine.pipes[d.target.branch].cycles,
              .holds_wave = true};
}

}  // namespace

bool decode_control(Decoder& d) {
  const std::string_view name = d.name();
  if (name == "bra") {
    decode_branch(d, run_branch, "l");
  } else if (name == "brx") {
    decode_branch(d, run_indexed_branch, "st");
  } else if (is_one_of(name, {"ret", "exit", "trap", "brkpt"})) {
    d.use(is_one_of(name, {"ret", "exit"}) ? run_exit : run_trap, Role::quiet, "");
    d.instruction.flow = Flow::leaves;
  } else if (name == "call") {
    d.refuse("a call that is recursive, indirect or to a function that the file lacks");
  } else if (name == "nanosleep") {
    d.use(run_sleep, Role::quiet, "s");
  } else if (is_one_of(name, {"setmaxnreg", "griddepcontrol", "pmevent", "prefetch", "prefetchu",
                              "applypriority"})) {
    d.use(run_nothing, Role::quiet, "?**");
  } else {
    return false;
  }
  return true;
}

}  // namespace inflight::ptx
