#include "frontend/amdgpu/alu/scalar_alu.h"

#include "frontend/amdgpu/alu/arithmetic.h"
#include "frontend/amdgpu/unknown_index.h"
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu::scalar_alu {
namespace {

using namespace arithmetic;
using simt::low_bits;

void set_scc(Registers& registers, const Scalar& condition) {
  registers.set_scalar(sgpr::kScc, condition);
}
u64 mask_of(const Operand& operand) { return low_bits(32 * std::max<unsigned>(operand.count, 1)); }

/// With the number of sources a constant, everything stays in the host's registers.
template <unsigned kSources>
void apply_function(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const Opcode& opcode = *instruction.opcode;
  const Arithmetic& function = opcode.arithmetic;
  std::array<Scalar, 3> in{};
  std::array<u64, 3> unknown{};
  Scalar result;
  for (unsigned i = 0; i < kSources; ++i) {
    in[i] = i == 2 && opcode.has(kReadsScc) ? registers.scalar(sgpr::kScc)
                                            : registers.read(instruction.in[i]);
    unknown[i] = ~in[i].known & low_bits(8 * function.source_bytes[i]);
    result.inputs |= in[i].inputs;
  }
  result.bits = function.once(in[0].bits, in[1].bits, in[2].bits);
  const u64 any_unknown = unknown[0] | unknown[1] | unknown[2];
  if (any_unknown == 0) {
    result.known = ~u64{0};
  } else if ((opcode.variant & kMovesBits) != 0 && unknown[1] == 0) {
    result.known = ~function.once(unknown[0], in[1].bits, 0);
  } else if (function.low_from_low && static_cast<u32>(any_unknown) == 0) {
    result.known = UINT32_MAX;
  }
  result.bits &= result.known;
  registers.write(instruction.out[0], result);
  if ((opcode.variant & kSccIsNonzero) != 0)
    set_scc(registers, result.any(mask_of(instruction.out[0])));
  if ((opcode.variant & kSccIsFlag) != 0) set_scc(registers, result.any(u64{1} << 32));
}

/// Dword by dword, so that each keeps its own inputs.
void move(Registers& registers, const Operand& to, const Operand& from, InputSet condition_inputs) {
  std::array<Scalar, 2> dwords = {registers.read_dword(from, 0), registers.read_dword(from, 1)};
  for (unsigned i = 0; i < std::min<unsigned>(to.count, 2) && to.kind == Operand::Kind::scalar;
       ++i) {
    dwords[i].inputs |= condition_inputs;
    registers.set_scalar(to.reg + i, dwords[i]);
  }
}

}  // namespace

void run_arithmetic(Wave& wave, const Instruction& instruction) {
  switch (instruction.opcode->arithmetic.sources) {
    case 1: return apply_function<1>(wave, instruction);
    case 2: return apply_function<2>(wave, instruction);
    default: return apply_function<3>(wave, instruction);
  }
}

void run_bitwise(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const Scalar result =
      simt::bitwise(instruction.opcode->variant, registers.read(instruction.in[0]),
                    registers.read(instruction.in[1]));
  registers.write(instruction.out[0], result);
  set_scc(registers, result.any(mask_of(instruction.out[0])));
}

template <bool kSavesOld>
void run_exec_update(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const Scalar old = registers.read(registers.exec_operand());
  const Scalar updated =
      simt::bitwise(instruction.opcode->variant, registers.read(instruction.in[0]), old);
  registers.write(instruction.out[0], kSavesOld ? old : updated);
  registers.write(registers.exec_operand(), updated);
  set_scc(registers, updated.any(registers.all_lanes()));
}

void run_move(Wave& wave, const Instruction& instruction) {
  move(wave.registers, instruction.out[0], instruction.in[0], 0);
}

void run_select(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const Scalar scc = registers.scalar(sgpr::kScc);
  if (scc.is_known(1)) {
    move(registers, instruction.out[0], instruction.in[scc.bits != 0 ? 0 : 1], scc.inputs);
    return;
  }
  const Scalar a = registers.read(instruction.in[0]);
  const Scalar b = registers.read(instruction.in[1]);
  registers.write(instruction.out[0], {a.bits, a.known & b.known & ~(a.bits ^ b.bits),
                                       a.inputs | b.inputs | scc.inputs});
}

void run_bit_test(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const u64 last_bit = instruction.opcode->variant >> 1;
  const Scalar position = registers.read(instruction.in[1]);
  Scalar bit = registers.read(instruction.in[0]).any(u64{1} << (position.bits & last_bit));
  if (!position.is_known(last_bit)) bit.known = ~u64{1};
  set_scc(registers,
          {bit.bits ^ (~instruction.opcode->variant & 1), bit.known, bit.inputs | position.inputs});
}

template <bool kMovesSource>
void run_relative_scalar_move(Wave& wave, const Instruction& instruction) {
  const u64 offset = largest_index(wave, UINT32_MAX);
  if (!wave.certain(wave.registers.scalar(sgpr::kM0)))
    return run_at_unknown_index(wave, instruction, offset, kMovesSource, !kMovesSource);

  Operand from = instruction.in[0];
  Operand to = instruction.out[0];
  Operand& indexed = kMovesSource ? from : to;
  if (indexed.reg + indexed.count + offset > sgpr::kVcc) {
    throw GiveUp{"the register index is out of range"};
  }
  indexed.reg += static_cast<std::uint16_t>(offset);
  move(wave.registers, to, from, 0);
}

template <typename Immediate>
void run_compare_immediate(Wave& wave, const Instruction& instruction) {
  const Scalar value = wave.registers.read(instruction.in[0]);
  const auto immediate = static_cast<u64>(static_cast<Immediate>(instruction.in[1].value));
  const u64 holds = instruction.opcode->arithmetic.once(value.bits, immediate, 0);
  set_scc(wave.registers, {holds, value.is_known(UINT32_MAX) ? ~u64{0} : ~u64{1}, value.inputs});
}

template void run_exec_update<false>(Wave&, const Instruction&);
template void run_exec_update<true>(Wave&, const Instruction&);
template void run_relative_scalar_move<false>(Wave&, const Instruction&);
template void run_relative_scalar_move<true>(Wave&, const Instruction&);
template void run_compare_immediate<i16>(Wave&, const Instruction&);
template void run_compare_immediate<u16>(Wave&, const Instruction&);

}  // namespace inflight::amdgpu::scalar_alu
