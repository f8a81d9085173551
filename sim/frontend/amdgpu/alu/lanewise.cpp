#include "frontend/amdgpu/alu/lanewise.h"

#include "frontend/amdgpu/decode/handlers.h"

namespace inflight::amdgpu {
namespace {

using simt::for_each_lane;
using simt::has_lane;
using Part = Operand::Part;

using Result = simt::LaneResult;

/// A 16-bit source needs only its own half to be known.
Lanes read_source(const Registers& registers, const Operand& operand, unsigned bytes,
                  LaneBuffer& buffer) {
  if (bytes != 2 || operand.part != Part::whole) return registers.read_lanes(operand, 0, buffer);
  Operand low = operand;
  low.part = Part::low;
  return registers.read_lanes(low, 0, buffer);
}

Lanes spread(const Scalar& mask, unsigned lanes, LaneBuffer& buffer) {
  for (unsigned lane = 0; lane < lanes; ++lane) buffer[lane] = mask.bits >> lane & 1;
  return {buffer.data(), mask.known, mask.inputs};
}

void evaluate(const Registers& registers, const Instruction& instruction, bool has_carry_in,
              Result& result) {
  const Arithmetic& function =
      instruction.modifiers.clamp ? instruction.opcode->clamped : instruction.opcode->arithmetic;
  const auto read = [&](unsigned i, unsigned dword, LaneBuffer& buffer) {
    const Operand& operand = instruction.in[i];
    if (dword == 1) return registers.read_lanes(operand, 1, buffer);
    return has_carry_in && i == 2
               ? spread(registers.read(operand), registers.lanes(), buffer)
               : read_source(registers, operand, function.source_bytes[i], buffer);
  };
  simt::evaluate(function, registers.exec(), registers.lanes(), read, result);
}

void commit(Registers& registers, const Operand& destination, const Result& result) {
  const LaneMask active = registers.exec();
  registers.write_lanes(destination, 0, active,
                        {result.low.data(), result.low_known, result.inputs});
  if (destination.count > 1)
    registers.write_lanes(destination, 1, active,
                          {result.high.data(), result.known, result.inputs});
}

/// Inactive lanes give 0.
Scalar gather_bits(const Registers& registers, const LaneBuffer& values, LaneMask known,
                   InputSet inputs) {
  Scalar mask{0, known | ~registers.exec(), inputs};
  for_each_lane(known, [&](unsigned lane) { mask.bits |= LaneMask{values[lane] & 1} << lane; });
  return mask;
}

void write_mask(Registers& registers, const Instruction& instruction, const Scalar& mask) {
  registers.write(instruction.out[0], mask);
  if (instruction.opcode->has(kWritesExec)) registers.write(registers.exec_operand(), mask);
}

void run_pair(Wave& wave, const Instruction& instruction) {
  for (const Instruction& half : instruction.halves) half.run(wave, half);
}

/// Both halves read before either writes, so the first one's result waits in a spare register.
void run_dependent_pair(Wave& wave, const Instruction& instruction) {
  simt::VectorFile& vectors = wave.registers.vectors();
  const Instruction& first = instruction.halves[0];
  const Instruction& second = instruction.halves[1];
  const unsigned spare = wave.registers.first_spare();
  const Operand& result = first.out[0];
  for (unsigned i = 0; i < result.count; ++i) vectors.copy(result.reg + i, spare + i);
  first.run(wave, first);
  for (unsigned i = 0; i < result.count; ++i) vectors.swap(result.reg + i, spare + i);
  second.run(wave, second);
  for (unsigned i = 0; i < result.count; ++i) vectors.copy(spare + i, result.reg + i);
}

}  // namespace

Handler dual_handler(const Instruction& instruction) {
  const RegisterRange written = instruction.halves[0].writes.front();
  const bool depends = std::ranges::any_of(instruction.halves[1].reads, [&](RegisterRange read) {
    return read.first < written.end() && written.first < read.end();
  });
  return depends ? run_dependent_pair : run_pair;
}

void run_opaque(Wave& wave, const Instruction& instruction) {
  if (!instruction.problem.empty()) wave.warn_of_unknown_instruction(instruction.problem);
  Registers& registers = wave.registers;
  InputSet inputs = simt::Inputs::kData;
  for (unsigned i = 0; i < 3; ++i) inputs |= registers.inputs_of(instruction.in[i]);
  for (const Operand& destination : instruction.out) registers.forget(destination, inputs);
  if (instruction.opcode->has(kWritesScc))
    registers.set_scalar(sgpr::kScc, Scalar::unknown(inputs));
  if (instruction.opcode->run == lanewise::run_compare)
    write_mask(registers, instruction, {0, ~registers.exec(), inputs});
}

namespace lanewise {

void run_arithmetic(Wave& wave, const Instruction& instruction) {
  Result result;
  evaluate(wave.registers, instruction, false, result);
  commit(wave.registers, instruction.out[0], result);
  if (instruction.out[0].kind == Operand::Kind::scalar) {  // v_s_rcp_f32 and its kin
    const Scalar source = wave.registers.read(instruction.in[0]);
    const std::uint64_t value = instruction.opcode->arithmetic.once(source.bits, 0, 0);
    wave.registers.write(instruction.out[0], source.is_known(UINT32_MAX)
                                                 ? Scalar::of(value, source.inputs)
                                                 : Scalar::unknown(source.inputs));
  }
}

void run_with_carry(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  // A multiply-add has a 64-bit result, and a carry that no address code uses.
  const bool is_wide = instruction.out[0].count > 1;
  Result result;
  evaluate(registers, instruction, !is_wide, result);
  commit(registers, instruction.out[0], result);
  registers.write(instruction.out[1],
                  gather_bits(registers, result.high, is_wide ? 0 : result.known,
                              result.inputs | (is_wide ? simt::Inputs::kData : 0)));
}

void run_compare(Wave& wave, const Instruction& instruction) {
  if (instruction.opcode->arithmetic.once == nullptr) {
    run_opaque(wave, instruction);
    return;
  }
  Result result;
  evaluate(wave.registers, instruction, false, result);
  write_mask(wave.registers, instruction,
             gather_bits(wave.registers, result.low, result.known, result.inputs));
}

void run_move(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const Operand& destination = instruction.out[0];
  std::array<LaneBuffer, 2> buffers;
  std::array<Lanes, 2> dwords;
  const unsigned count = std::min<unsigned>(destination.count, 2);
  for (unsigned i = 0; i < count; ++i) {
    dwords[i] = registers.read_lanes(instruction.in[0], i, buffers[i]);
    // Source and destination may overlap.
    if (dwords[i].known != 0 && dwords[i].bits != buffers[i].data()) {
      std::copy_n(dwords[i].bits, registers.lanes(), buffers[i].data());
      dwords[i].bits = buffers[i].data();
    }
  }
  for (unsigned i = 0; i < count; ++i)
    registers.write_lanes(destination, i, registers.exec(), dwords[i]);
}

void run_select(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  std::array<LaneBuffer, 3> buffers;
  const Lanes clear = registers.read_lanes(instruction.in[0], 0, buffers[0]);
  const Lanes set = registers.read_lanes(instruction.in[1], 0, buffers[1]);
  const Scalar mask = registers.read(instruction.in[2]);
  const LaneMask active = registers.exec();
  LaneMask known = mask.known & ((mask.bits & set.known) | (~mask.bits & clear.known));
  for_each_lane(~mask.known & set.known & clear.known & active, [&](unsigned lane) {
    if (set.bits[lane] == clear.bits[lane]) known |= LaneMask{1} << lane;
  });
  if ((known & active) != 0) {
    for (unsigned lane = 0; lane < registers.lanes(); ++lane) {
      buffers[2][lane] = has_lane(mask.bits, lane) ? set.bits[lane] : clear.bits[lane];
    }
  }
  const InputSet inputs = mask.inputs |
                          (((mask.bits | ~mask.known) & active) != 0 ? set.inputs : 0) |
                          ((~mask.bits & active) != 0 ? clear.inputs : 0);
  registers.write_lanes(instruction.out[0], 0, active, {buffers[2].data(), known, inputs});
}

void run_and(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  Result result;
  evaluate(registers, instruction, false, result);
  for (unsigned side = 0; side < 2 && result.known != registers.exec(); ++side) {
    const Operand& other = instruction.in[1 - side];
    if (other.kind != Operand::Kind::vector) continue;
    LaneBuffer buffer;
    const Lanes mask = registers.read_lanes(instruction.in[side], 0, buffer);
    const Lanes low = registers.vectors().read(other.reg, 0, Part::low);
    const Lanes high = registers.vectors().read(other.reg, 0, Part::high);
    for_each_lane(mask.known & registers.exec() & ~result.known, [&](unsigned lane) {
      const std::uint32_t bits = mask.bits[lane];
      if (((bits & 0xffff) != 0 && !has_lane(low.known, lane)) ||
          (bits >> 16 != 0 && !has_lane(high.known, lane)))
        return;
      result.low[lane] = bits & low.bits[lane];
      result.low_known = result.known |= LaneMask{1} << lane;
    });
  }
  commit(registers, instruction.out[0], result);
}

void run_truth_table(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const unsigned bytes = instruction.opcode->arithmetic.result_bytes;
  std::array<LaneBuffer, 3> buffers;
  std::array<const std::uint32_t*, 3> in{};
  Result result;
  result.known = registers.exec();
  for (unsigned i = 0; i < 3; ++i) {
    const Lanes source = read_source(registers, instruction.in[i], bytes, buffers[i]);
    in[i] = source.bits;
    result.known &= source.known;
    result.inputs |= source.inputs;
  }
  result.low_known = result.known;
  result.low.fill(0);
  const auto width = static_cast<std::uint32_t>(simt::low_bits(8 * bytes));
  for (unsigned row = 0; row < 8 && result.known != 0; ++row) {
    if ((instruction.modifiers.truth_table >> row & 1) == 0) continue;
    const auto flip = [&](unsigned bit) { return (row & bit) != 0 ? 0 : UINT32_MAX; };
    for (unsigned lane = 0; lane < registers.lanes(); ++lane) {
      result.low[lane] |=
          (in[0][lane] ^ flip(4)) & (in[1][lane] ^ flip(2)) & (in[2][lane] ^ flip(1)) & width;
    }
  }
  commit(registers, instruction.out[0], result);
}

void run_count_lower_lanes(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  std::array<LaneBuffer, 3> buffers;
  const Lanes mask = registers.read_lanes(instruction.in[0], 0, buffers[0]);
  const Lanes start = registers.read_lanes(instruction.in[1], 0, buffers[1]);
  const LaneMask known = mask.known & start.known & registers.exec();
  for_each_lane(known, [&](unsigned lane) {
    const auto lower =
        static_cast<std::uint32_t>(simt::low_bits(lane) >> instruction.opcode->variant);
    buffers[2][lane] =
        start.bits[lane] + static_cast<std::uint32_t>(std::popcount(mask.bits[lane] & lower));
  });
  registers.write_lanes(instruction.out[0], 0, registers.exec(),
                        {buffers[2].data(), known, mask.inputs | start.inputs});
}

}  // namespace lanewise
}  // namespace inflight::amdgpu
