#include "frontend/amdgpu/sync/replays.h"

#include "frontend/amdgpu/wave.h"
#include "text/strings.h"

namespace inflight::amdgpu {

bool ends_replays(std::string_view name, const Opcode& opcode) {
  constexpr std::string_view kFamilies[] = {"s_set_pc",  "s_add_pc",         "s_swap_pc",
                                            "s_call_",   "s_getreg",         "s_setreg",
                                            "s_sendmsg", "s_barrier_signal", "s_barrier_wait"};
  return opcode.flow == Flow::branch || opcode.flow == Flow::jump ||
         std::ranges::any_of(kFamilies,
                             [&](std::string_view start) { return name.starts_with(start); });
}

void run_after_replays(Wave& wave, const Instruction& instruction) {
  const std::optional<CounterId> counter = wave.target().replay_counter;
  if (!std::exchange(wave.has_accessed_memory, false) || !wave.is_in_replay_mode || !counter)
    return instruction.opcode->run(wave, instruction);
  wave.emit_beside(Interlock{*counter, false});
  instruction.opcode->run(wave, instruction);
  bool has_own_op = false;
  wave.for_each_emitted([&](const Op& op) { has_own_op |= !op.continues; });
  if (!has_own_op) wave.emit(instruction.op.action);
}

}  // namespace inflight::amdgpu
