#include "frontend/amdgpu/alu/vector_modes.h"

#include "frontend/amdgpu/terms/wave_terms.h"
#include "frontend/amdgpu/unknown_index.h"
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu {
namespace {

using namespace gfx9_mode;

constexpr std::uint64_t kIndexInM0 = 0xff;
constexpr unsigned kOperandsShift = 12;
constexpr std::uint64_t kOperandsInM0 = 0xf << kOperandsShift;

void run_set_banks(Wave& wave, const Instruction& instruction) {
  wave.registers.banks = static_cast<std::uint8_t>(instruction.in[0].value);
}

void reindex(Wave& wave) {
  VectorMode& mode = wave.registers.banks;
  if ((mode & kIndexes) == 0) return;
  const Scalar m0 = wave.registers.scalar(sgpr::kM0);
  if (!m0.is_known(kOperandsInM0)) wave.give_up_for(m0.inputs, "the choice of indexed operands");
  mode =
      static_cast<VectorMode>((mode & kSkips) | kIndexes | largest_index(wave, kIndexInM0) |
                              (wave.certain(m0, kIndexInM0) ? 0 : kUnknownIndex) |
                              (m0.bits & kOperandsInM0) >> kOperandsShift << kFirstIndexedOperand);
}

void insert_in_m0(Registers& registers, const Operand& source, std::uint64_t field) {
  const Scalar m0 = registers.scalar(sgpr::kM0);
  const Scalar value = registers.read(source);
  const int shift = std::countr_zero(field);
  registers.set_scalar(sgpr::kM0, {(m0.bits & ~field) | (value.bits << shift & field),
                                   (m0.known & ~field) | (value.known << shift & field),
                                   value.inputs | (field == kIndexInM0 ? 0 : m0.inputs)});
}

/// The variant is the field of M0 that it sets.
void run_set_index_field(Wave& wave, const Instruction& instruction) {
  insert_in_m0(wave.registers, instruction.in[0], instruction.opcode->variant);
  reindex(wave);
}

void run_index_on(Wave& wave, const Instruction& instruction) {
  insert_in_m0(wave.registers, instruction.in[0], kIndexInM0);
  insert_in_m0(wave.registers, instruction.in[1], kOperandsInM0);
  wave.registers.banks |= kIndexes;
  reindex(wave);
}

void run_index_off(Wave& wave, const Instruction& /*instruction*/) {
  wave.registers.banks &= kSkips;
}

void run_set_skip(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const auto bit = wave.require(registers.read(instruction.in[1]), "the bit", 31);
  const Scalar value = registers.read(instruction.in[0]);
  const auto known = wave.certain(value, 1U << bit);
  const bool skips = wave.terms() != nullptr
                         ? wave.terms()->test_bit(instruction.in[0], bit, value)
                         : (known ? *known : wave.guess_lanes_off(value.inputs)) != 0;
  registers.banks = (registers.banks & ~kSkips) | (skips ? kSkips : 0);
}

}  // namespace

void run_and_reindex(Wave& wave, const Instruction& instruction) {
  instruction.opcode->run(wave, instruction);
  reindex(wave);
}

void add_vector_modes(OpcodeTable& table) {
  table.add("s_set_vgpr_msb", {run_set_banks, "s", Unit::control, kWritesMode});
  // It is guessed, and named by --branch, as a write that clears EXEC is.
  table.add("s_setvskip", {run_set_skip, "ss", Unit::scalar, kWritesExec});
  constexpr std::uint8_t kIndexing = kIndexesRegisters | kWritesMode;
  table.add("s_set_gpr_idx_on", {run_index_on, "ss", Unit::scalar, kIndexing});
  table.add("s_set_gpr_idx_off", {.run = run_index_off, .implicit = kIndexing});
  table.add("s_set_gpr_idx_idx", {.run = run_set_index_field,
                                  .operands = "s",
                                  .unit = Unit::scalar,
                                  .implicit = kIndexing,
                                  .variant = kIndexInM0});
  table.add("s_set_gpr_idx_mode", {.run = run_set_index_field,
                                   .operands = "s",
                                   .implicit = kIndexing,
                                   .variant = kOperandsInM0});
}

}  // namespace inflight::amdgpu
