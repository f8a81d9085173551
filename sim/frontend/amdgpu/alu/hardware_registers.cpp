#include "frontend/amdgpu/alu/hardware_registers.h"

#include "frontend/amdgpu/wave.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

/// MODE holds the banks in bits 19:12, with the destination's field first rather than last.
constexpr unsigned kBanksInMode = 12;
std::uint64_t mode_with(VectorMode banks) {
  return std::uint64_t{std::rotl(static_cast<std::uint8_t>(banks), 2)} << kBanksInMode;
}

void run_get_register(Wave& wave, const Instruction& instruction) {
  const HardwareField field = HardwareField::from(instruction.in[0].value);
  Scalar whole = Scalar::unknown(simt::Inputs::kData);
  if (field.id == HardwareField::kClusterStatus) {
    const std::uint64_t is_clustered = wave.kernel().geometry().is_clustered() ? 1 : 0;
    whole = Scalar::of(is_clustered << 6 | wave.workgroup().rank_in_cluster << 21);
  }
  if (field.id == HardwareField::kMode && wave.target().generation.has_register_banks)
    whole = {mode_with(wave.registers.banks), mode_with(UINT8_MAX), whole.inputs};
  const std::uint64_t mask = simt::low_bits(field.size);
  wave.registers.write(instruction.out[0], {whole.bits >> field.offset & mask,
                                            whole.known >> field.offset | ~mask, whole.inputs});
}

/// Replay mode and expert scheduling mode each leave to the code what the hardware did.
void set_interlocks(Wave& wave, const Instruction& instruction, const HardwareField& field) {
  constexpr unsigned kReplayBit = 25;
  constexpr unsigned kExpertBit = 1;
  const Target& target = wave.target();
  for (const auto& [counter, id, bit] :
       {std::tuple(target.replay_counter, HardwareField::kMode, kReplayBit),
        std::tuple(target.source_counter, HardwareField::kSchedulingMode, kExpertBit),
        std::tuple(target.result_counter, HardwareField::kSchedulingMode, kExpertBit)}) {
    if (!counter || !field.has_bit(id, bit)) continue;
    // A value that is not known has been read from this register, and is being put back.
    const auto value = wave.certain(wave.registers.read(instruction.in[1]),
                                    std::uint64_t{1} << (bit - field.offset));
    if (!value) continue;
    wave.emit(Interlock{*counter, *value == 0});
    if (counter == target.replay_counter) wave.is_in_replay_mode = *value != 0;
  }
}

void run_set_register(Wave& wave, const Instruction& instruction) {
  const HardwareField field = HardwareField::from(instruction.in[0].value);
  set_interlocks(wave, instruction, field);
  const std::uint64_t changed = simt::low_bits(field.size) << field.offset & mode_with(UINT8_MAX);
  if (field.id != HardwareField::kMode || changed == 0 ||
      !wave.target().generation.has_register_banks)
    return;
  const auto value = wave.require(wave.registers.read(instruction.in[1]), "the VGPR bank",
                                  changed >> field.offset);

  const std::uint64_t mode = (mode_with(wave.registers.banks) & ~changed) | value << field.offset;
  wave.registers.banks = std::rotr(static_cast<std::uint8_t>(mode >> kBanksInMode), 2);
}

}  // namespace

HardwareField parse_hardware_register(std::string_view text, const Listing& listing) {
  const std::string_view open = "hwreg(";
  if (!lower_case(text).starts_with(open) || !consume_suffix(text, ")")) {
    return HardwareField::from(static_cast<std::uint64_t>(listing.evaluate(text)));
  }
  const std::vector<std::string_view> parts = split(text.substr(open.size()), ',');
  const auto number = [&](std::size_t i) {
    return static_cast<unsigned>(listing.evaluate(parts[i]));
  };
  const std::string name = lower_case(parts[0]);
  HardwareField field;
  if (is_one_of(name, {"hw_reg_mode", "hw_reg_wave_mode"})) {
    field.id = HardwareField::kMode;
  } else if (name.ends_with("_sched_mode")) {
    field.id = HardwareField::kSchedulingMode;
  } else if (name.ends_with("_ib_sts2")) {
    field.id = HardwareField::kClusterStatus;
  } else if (!name.starts_with("hw_reg_")) {
    field.id = number(0) & 63;
  }
  if (parts.size() == 3) {
    field.offset = number(1) & 31;
    field.size = std::clamp(number(2), 1U, 32U);
  }
  return field;
}

void add_hardware_registers(OpcodeTable& table) {
  table.add("s_getreg_b32", {run_get_register, "dh", Unit::scalar});
  table.add("s_setreg_b32 s_setreg_imm32_b32", {run_set_register, "hs", Unit::scalar, kWritesMode});
}

}  // namespace inflight::amdgpu
