#include <fmt/core.h>

#include "frontend/amdgpu/address_map.h"
#include "frontend/amdgpu/calling_convention.h"
#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/terms/wave_terms.h"
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu {
namespace {

using simt::Role;

void jump(Wave& wave, const Instruction& instruction, std::uint32_t statement) {
  wave.registers.pc = statement;
  Compute compute = std::get<Compute>(instruction.op.action);
  compute.jumps = true;
  wave.emit(compute);
}

void run_jump(Wave& wave, const Instruction& instruction) {
  jump(wave, instruction, instruction.target);
}

/// Opcode::variant of a conditional branch: the register, and whether it is taken on nonzero.
constexpr std::uint32_t branch_on(std::uint16_t reg, bool nonzero) {
  return reg << 1 | (nonzero ? 1 : 0);
}

void run_branch(Wave& wave, const Instruction& instruction) {
  const Registers& registers = wave.registers;
  const auto reg = static_cast<std::uint16_t>(instruction.opcode->variant >> 1);
  const Scalar nonzero = reg == sgpr::kScc
                             ? registers.scalar(reg)
                             : registers.read(Operand::scalar(reg, wave.target().mask_registers()))
                                   .any(registers.all_lanes());
  std::optional<bool> taken;
  if (const auto bit = wave.certain(nonzero, 1)) taken = *bit == (instruction.opcode->variant & 1);

  const bool on_fresh_guess = reg == sgpr::kExec && wave.exec_is_fresh_guess();
  if (WaveTerms* const terms = wave.terms()) [[unlikely]] {
    taken = terms->branch(reg, (instruction.opcode->variant & 1) != 0, nonzero);
  } else if (!taken || on_fresh_guess) {
    taken = wave.guess_branch(taken ? wave.guess_inputs() : nonzero.inputs, taken) != 0;
  } else if (reg == sgpr::kExec && nonzero.bits == 0 && wave.exec_follows_guess() &&
             !wave.is_rehearsal()) {
    wave.launch().guesses.follow(wave.place(), *taken, wave.guess_inputs());
  }
  if (!wave.is_rehearsal()) wave.launch().coverage.reach_branch(instruction.index, *taken);
  if (*taken) jump(wave, instruction, instruction.target);
}

Scalar next_address(const Wave& wave) {
  return Scalar::of(address_map::kCode +
                    wave.kernel().code().listing().address_of(wave.registers.pc));
}

void jump_to_address(Wave& wave, const Instruction& instruction, const Scalar& target) {
  const std::optional<std::uint64_t> address = wave.certain(target, ~std::uint64_t{0});
  if (address == address_map::kOutermostReturn) return return_to_unseen_caller(wave, instruction);
  const std::optional<std::uint32_t> statement =
      wave.kernel().code().listing().statement_at(address.value_or(0) - address_map::kCode);
  if (!statement) return leave_file(wave, instruction);
  jump(wave, instruction, *statement);
}

void run_get_pc(Wave& wave, const Instruction& instruction) {
  wave.registers.write(instruction.out[0], next_address(wave));
}

void run_swap_pc(Wave& wave, const Instruction& instruction) {
  const Scalar target = wave.registers.read(instruction.in[0]);
  run_get_pc(wave, instruction);
  jump_to_address(wave, instruction, target);
}

void run_add_pc(Wave& wave, const Instruction& instruction) {
  // Assembly has no true sizes, so only a distance between labels can be followed in it.
  const Listing& listing = wave.kernel().code().listing();
  const std::string_view text = listing.statements()[instruction.index].text;
  Scalar target = wave.registers.read(instruction.in[0]);
  target.bits += next_address(wave).bits;
  if (!listing.is_disassembly() && text.find(".L") == std::string_view::npos) target.known = 0;
  jump_to_address(wave, instruction, target);
}

void run_call(Wave& wave, const Instruction& instruction) {
  run_get_pc(wave, instruction);
  run_jump(wave, instruction);
}

void run_end(Wave& wave, const Instruction& /*instruction*/) { wave.emit(End{}); }

void run_trap(Wave& /*wave*/, const Instruction& instruction) {
  throw GiveUp{.reason = fmt::format("the wave reaches {}", instruction.op.site->mnemonic),
               .aborts = lower_case(instruction.op.site->mnemonic) == "s_trap"};
}

void run_sleep(Wave& wave, const Instruction& instruction) {
  constexpr std::uint32_t kCyclesPerStep = 64;
  const auto steps = static_cast<std::uint32_t>(wave.registers.read(instruction.in[0]).bits & 127);
  if (steps > 0 && !wave.peeled_poll) wave.emit(Sleep{steps * kCyclesPerStep - kCyclesPerStep / 2});
}

/// `kWeight` is what it adds to its counter.
template <std::uint8_t kWeight>
void run_message(Wave& wave, const Instruction& instruction) {
  run_opaque(wave, instruction);
  wave.emit(Transfer{.operation = wave.target().message, .weight = kWeight});
}

void run_ds_nop(Wave& wave, const Instruction& /*instruction*/) {
  wave.emit(Transfer{.operation = wave.target().ds});
}

void add_branches(OpcodeTable& table) {
  const auto add = [&](std::string_view name, std::uint32_t variant, std::uint8_t implicit) {
    table.add(name, {run_branch, "l", Unit::control, implicit, Role::quiet, Flow::branch, variant});
  };
  add("s_cbranch_scc0", branch_on(sgpr::kScc, false), kReadsScc);
  add("s_cbranch_scc1", branch_on(sgpr::kScc, true), kReadsScc);
  add("s_cbranch_vccz", branch_on(sgpr::kVcc, false), kReadsVcc);
  add("s_cbranch_vccnz", branch_on(sgpr::kVcc, true), kReadsVcc);
  add("s_cbranch_execz", branch_on(sgpr::kExec, false), 0);
  add("s_cbranch_execnz", branch_on(sgpr::kExec, true), 0);
  table.add("s_branch", {.run = run_jump, .operands = "l", .flow = Flow::jump});
  table.add("s_get_pc_i64 s_getpc_b64", {run_get_pc, "d", Unit::scalar});
  table.add("s_set_pc_i64 s_setpc_b64",
            {.run = run_swap_pc, .operands = "s", .role = Role::effect, .flow = Flow::leaves});
  table.add("s_add_pc_i64",
            {.run = run_add_pc, .operands = "s", .role = Role::effect, .flow = Flow::leaves});
  table.add("s_swap_pc_i64 s_swappc_b64",
            {.run = run_swap_pc, .operands = "ds", .role = Role::effect});
  table.add("s_call_i64 s_call_b64", {.run = run_call, .operands = "dl", .role = Role::effect});
  table.add("s_endpgm s_endpgm_saved",
            {.run = run_end, .operands = "*", .role = Role::effect, .flow = Flow::leaves});
  table.add("s_trap s_sethalt s_sendmsghalt s_code_end",
            {.run = run_trap, .operands = "*", .flow = Flow::leaves});
}

}  // namespace

void run_nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}

void run_waits(Wave& wave, const Instruction& instruction) {
  wave.launch().coverage.reach_wait(instruction.index);
  for (const Wait& wait : instruction.waits) wave.emit(wait);
}

void run_end_of_function(Wave& wave, const Instruction& instruction) {
  const Listing::Function& function = wave.kernel().function();
  if (function.descriptor == nullptr && instruction.index >= function.begin &&
      instruction.index < function.end) {
    wave.emit(End{}).continues = true;
  } else {
    throw GiveUp{"the wave runs past the end of its function"};
  }
}

void run_not_understood(Wave& /*wave*/, const Instruction& instruction) {
  throw GiveUp{instruction.problem};
}

void add_control(OpcodeTable& table) {
  add_branches(table);
  table.add(
      "s_nop s_delay_alu s_clause s_setprio s_setprio_inc_wg s_wait_alu s_waitcnt_depctr s_wakeup "
      "s_wakeup_barrier s_denorm_mode s_round_mode s_version s_incperflevel s_decperflevel "
      "s_ttracedata s_ttracedata_imm s_icache_inv s_prefetch_inst "
      "s_prefetch_inst_pc_rel s_prefetch_data_pc_rel",
      {run_nothing, "*"});
  table.add("s_prefetch_data s_buffer_prefetch_data", {run_nothing, "s*"});
  table.add("v_nop v_pipeflush v_clrexcp", {run_nothing, "", Unit::vector});
  table.add("s_sleep s_sleep_var s_monitor_sleep", {run_sleep, "s"});
  table.add("s_get_shader_cycles_u64", {run_opaque, "d", Unit::scalar});
  table.add("s_sendmsg", {run_message<1>, "*"});
  table.add("s_get_barrier_state", {run_message<1>, "ds"});
  table.add("s_sendmsg_rtn_b32 s_sendmsg_rtn_b64 s_memtime s_memrealtime", {run_message<2>, "d*"});
  table.add("ds_nop", {run_ds_nop});
}

}  // namespace inflight::amdgpu
