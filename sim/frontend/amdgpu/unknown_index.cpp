#include "frontend/amdgpu/unknown_index.h"

#include <algorithm>
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu {

std::uint32_t largest_index(const Wave& wave, std::uint32_t mask) {
  const Scalar m0 = wave.registers.scalar(sgpr::kM0);
  return wave.inputs().has_placeholder(m0.inputs) ? mask : (m0.bits | ~m0.known) & mask;
}

void run_at_unknown_index(Wave& wave, const Instruction& instruction, std::uint32_t most,
                          bool indexes_sources, bool indexes_results) {
  Registers& registers = wave.registers;
  const InputSet index = registers.scalar(sgpr::kM0).inputs;
  if (instruction.writes_exec) wave.give_up_for(index, "the register index");

  const bool is_scalar = instruction.opcode->unit == Unit::scalar;
  const auto widened = [&](Operand operand, bool is_indexed) {
    const std::uint64_t end = is_scalar ? sgpr::kVcc : registers.first_spare();
    if (is_indexed && operand.kind == (is_scalar ? Operand::Kind::scalar : Operand::Kind::vector) &&
        operand.reg < end)
      operand.count = static_cast<std::uint16_t>(
          std::min(std::uint64_t{operand.count} + most, end - operand.reg));
    return operand;
  };
  InputSet inputs = index | simt::Inputs::kData;
  std::vector<RegisterRange> reads;
  std::vector<RegisterRange> writes;
  for (const Operand& source : instruction.in) {
    inputs |= registers.inputs_of(source);
    if (source.is_register()) reads.push_back(widened(source, indexes_sources).range());
  }
  for (const Operand& result : instruction.out) {
    if (!result.is_register()) continue;
    registers.forget(widened(result, indexes_results), inputs);
    writes.push_back(widened(result, indexes_results).range());
  }
  wave.emit_with_registers(reads, writes).unknown_registers =
      index != 0 ? index : simt::Inputs::kData;
}

void run_in_unknown_index_mode(Wave& wave, const Instruction& instruction) {
  constexpr unsigned kSources = 7;
  constexpr unsigned kDestination = 8;
  const VectorMode mode = wave.registers.banks;
  const unsigned indexed = mode >> gfx9_mode::kFirstIndexedOperand;
  run_at_unknown_index(wave, instruction, mode & gfx9_mode::kIndex, (indexed & kSources) != 0,
                       (indexed & kDestination) != 0);
}

}  // namespace inflight::amdgpu
