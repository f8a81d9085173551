#include "frontend/amdgpu/memory/lane_data.h"

#include "frontend/simt/arithmetic.h"

namespace inflight::amdgpu {
namespace {

using simt::for_each_lane;
using simt::has_lane;

/// The dwords of an access that move.
std::uint64_t moved_dwords(const Wave& wave, const MemoryForm& form) {
  return form.is_block ? wave.registers.scalar(sgpr::kM0).bits
                       : simt::low_bits((form.size + 3) / 4);
}

/// An operand that names a half itself needs no shifting.
bool moves_high_half(const MemoryForm& form, const Operand& operand) {
  return form.half == MemoryForm::Half::high && operand.part == Operand::Part::whole;
}

std::uint32_t placed(std::uint32_t bits, const MemoryForm& form, const Operand& result) {
  return form.half == MemoryForm::Half::none
             ? bits
             : (bits & 0xffff) << (moves_high_half(form, result) ? 16 : 0);
}

void write_result(Registers& registers, const Operand& result, unsigned dword, LaneMask lanes,
                  const Lanes& value) {
  if (result.kind != Operand::Kind::scalar) {
    registers.write_lanes(result, dword, lanes, value);
  } else if (dword < result.count) {
    registers.set_scalar(result.reg + dword, value.known != 0
                                                 ? Scalar::of(value.bits[0], value.inputs)
                                                 : Scalar::unknown(value.inputs));
  }
}

}  // namespace

void load_unknown(Wave& wave, const Operand& result, LaneMask lanes, InputSet inputs) {
  for (unsigned dword = 0; dword < result.count; ++dword) {
    write_result(wave.registers, result, dword, lanes, {.inputs = inputs});
  }
}

void load_lanes(Wave& wave, const Instruction& instruction, const Operand& result, LaneMask lanes,
                const LaneAccess& access, const state::KnownMemory& memory, InputSet inputs) {
  const MemoryForm& form = instruction.opcode->memory;
  if (access.unknown != 0 || form.transposes) {
    load_unknown(wave, result, lanes, inputs | access.unknown);
    return;
  }
  for_each_lane(moved_dwords(wave, form), [&](unsigned dword) {
    LaneBuffer bits;
    const Lanes value = simt::load_piece(memory, {access, 4 * dword, std::min(access.size, 4U)},
                                         form.sign_extends, lanes, inputs, bits);
    for (std::uint32_t& lane : bits) lane = placed(lane, form, result);
    write_result(wave.registers, result, dword, lanes, value);
  });
}

void load_value(Wave& wave, const Instruction& instruction, LaneMask lanes, const Scalar& value) {
  const Operand& result = instruction.out[0];
  if (!value.is_known()) return load_unknown(wave, result, lanes, value.inputs);
  const MemoryForm& form = instruction.opcode->memory;
  const auto low = static_cast<std::int32_t>(value.bits);
  const auto extended =
      form.sign_extends
          ? static_cast<std::int32_t>(simt::arithmetic::field<std::int32_t>(low, 0, 8U * form.size))
          : low;
  wave.registers.write_uniform(result, 0, lanes, Scalar::of(placed(extended, form, result)));
  wave.registers.write_uniform(result, 1, lanes, Scalar::of(value.bits >> 32));
}

bool has_known_data(const Wave& wave, const Operand& data, LaneMask lanes) {
  LaneBuffer buffer;
  for (unsigned dword = 0; dword < data.count; ++dword) {
    if ((wave.registers.read_lanes(data, dword, buffer).known & lanes) != 0) return true;
  }
  return false;
}

InputSet inputs_of_data(const Wave& wave, const Operand& data) {
  LaneBuffer buffer;
  InputSet inputs = 0;
  for (unsigned dword = 0; dword < data.count; ++dword) {
    inputs |= wave.registers.read_lanes(data, dword, buffer).inputs;
  }
  return inputs;
}

void store_lanes(const Wave& wave, const Instruction& instruction, const Operand& data,
                 const LaneAccess& access, state::KnownMemory& memory, simt::StoredBytes* record) {
  const MemoryForm& form = instruction.opcode->memory;
  Operand source = data;
  if (moves_high_half(form, data)) source.part = Operand::Part::high;
  for_each_lane(moved_dwords(wave, form), [&](unsigned dword) {
    LaneBuffer buffer;
    simt::store_piece(memory, {access, 4 * dword, std::min(access.size, 4U)},
                      wave.registers.read_lanes(source, dword, buffer), wave.inputs(), record);
  });
}

std::optional<std::int64_t> lane_value(const Wave& wave, const Operand& data, unsigned first,
                                       unsigned size, unsigned lane) {
  std::array<std::uint32_t, 2> dwords{};
  for (unsigned i = 0; 4 * i < size; ++i) {
    LaneBuffer buffer;
    const Lanes value = wave.registers.read_lanes(data, first + i, buffer);
    if (!has_lane(value.known, lane) || wave.inputs().has_placeholder(value.inputs)) {
      return std::nullopt;
    }
    dwords[i] = value.bits[lane];
  }
  return simt::GlobalMemory::as_value(dwords[0], dwords[1], size);
}

}  // namespace inflight::amdgpu
