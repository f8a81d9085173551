#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/unknown_index.h"
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu {
namespace {

using simt::for_each_lane;
using simt::has_lane;

/// One register's lanes, copied so that the register can be overwritten.
struct Snapshot {
  LaneBuffer bits{};
  LaneMask known = 0;
  InputSet inputs = 0;

  Snapshot() = default;
  Snapshot(const Registers& registers, const Operand& operand) {
    const Lanes lanes = registers.read_lanes(operand, 0, bits);
    if (lanes.bits != bits.data()) std::copy_n(lanes.bits, registers.lanes(), bits.data());
    known = lanes.known;
    inputs = lanes.inputs | registers.inputs_of(operand);
  }

  void take(unsigned lane, const Snapshot& from, unsigned from_lane) {
    bits[lane] = from.bits[from_lane];
    known = (known & ~(LaneMask{1} << lane)) | LaneMask{has_lane(from.known, from_lane)} << lane;
    inputs |= from.inputs;
  }
  void write_to(Registers& registers, const Operand& operand, unsigned dword = 0) const {
    registers.write_lanes(operand, dword, registers.exec(), {bits.data(), known, inputs});
  }
};

void read_lane(Registers& registers, const Instruction& instruction, const Scalar& selector) {
  const unsigned lane = selector.bits % registers.lanes();
  const Operand& source = instruction.in[0];
  if (source.kind != Operand::Kind::vector) {
    registers.write(instruction.out[0], registers.read(source));
    return;
  }
  const Lanes lanes = registers.vectors().read(source.reg, LaneMask{1} << lane);
  const InputSet inputs = lanes.inputs | selector.inputs;
  const bool known = selector.is_known(registers.lanes() - 1) && has_lane(lanes.known, lane);
  registers.write(instruction.out[0],
                  known ? Scalar::of(lanes.bits[lane], inputs) : Scalar::unknown(inputs));
}

void run_read_first_lane(Wave& wave, const Instruction& instruction) {
  read_lane(wave.registers, instruction, Scalar::of(simt::first_lane(wave.registers.exec())));
}

void run_read_lane(Wave& wave, const Instruction& instruction) {
  read_lane(wave.registers, instruction, wave.registers.read(instruction.in[1]));
}

void run_write_lane(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const Scalar selector = registers.read(instruction.in[1]);
  if (selector.is_known(registers.lanes() - 1)) {
    registers.write_uniform(instruction.out[0], 0, LaneMask{1} << selector.bits % registers.lanes(),
                            registers.read(instruction.in[0]));
  } else {
    registers.write_lanes(instruction.out[0], 0, registers.all_lanes(),
                          {.inputs = selector.inputs | registers.inputs_of(instruction.out[0])});
  }
}

/// The variant is the distance between the lanes that change places: the upper rows of the first
/// register swap with the lower rows of the second. With 0, each lane swaps with itself.
void run_swap(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const unsigned distance = instruction.opcode->variant;
  const std::array<Snapshot, 2> before = {Snapshot(registers, instruction.out[0]),
                                          Snapshot(registers, instruction.out[1])};
  std::array<Snapshot, 2> after = before;
  for (unsigned lane = 0; lane + distance < registers.lanes(); ++lane) {
    if ((lane & distance) != 0) continue;
    after[0].take(lane + distance, before[1], lane);
    after[1].take(lane, before[0], lane + distance);
  }
  after[0].write_to(registers, instruction.out[0]);
  after[1].write_to(registers, instruction.out[1]);
}

/// The decoder has picked one dword of each source.
void run_pack_dwords(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const std::array<Snapshot, 2> dwords = {Snapshot(registers, instruction.in[0]),
                                          Snapshot(registers, instruction.in[1])};
  for (unsigned i = 0; i < 2; ++i) dwords[i].write_to(registers, instruction.out[0], i);
}

enum Permute : std::uint8_t { kPull, kPullFromAny, kPush };

void run_permute(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const Snapshot addresses(registers, instruction.in[kAddress]);
  const Snapshot data(registers, instruction.in[kData]);
  const LaneMask active = registers.exec();
  const bool pushes = instruction.opcode->variant == kPush;
  Snapshot result;
  result.known = addresses.known;
  result.inputs = addresses.inputs;
  if (pushes) result.known = registers.all_lanes();
  for_each_lane(active & addresses.known, [&](unsigned lane) {
    const auto other =
        static_cast<unsigned>((addresses.bits[lane] + instruction.modifiers.offset) / 4) %
        registers.lanes();
    if (pushes) {
      result.take(other, data, lane);
    } else if (instruction.opcode->variant == kPullFromAny || has_lane(active, other)) {
      result.take(lane, data, other);
    }
  });
  if (pushes && (active & ~addresses.known) != 0) result.known = 0;
  result.write_to(registers, instruction.out[0]);
  wave.emit(Transfer{.operation = wave.target().ds});
}

void run_swizzle(Wave& wave, const Instruction& instruction) {
  run_opaque(wave, instruction);
  wave.emit(Transfer{.operation = wave.target().ds});
}

/// v_movrels and v_movreld add M0 to the number of the source (bit 0), the destination (bit 1) or
/// both.
void run_relative_move(Wave& wave, const Instruction& instruction) {
  Registers& registers = wave.registers;
  const std::uint32_t offset = largest_index(wave, UINT32_MAX);
  if (const std::uint32_t sides = instruction.opcode->variant;
      !wave.certain(registers.scalar(sgpr::kM0)))
    return run_at_unknown_index(wave, instruction, offset, (sides & 1) != 0, (sides & 2) != 0);

  std::array<Operand, 2> operands = {instruction.in[0], instruction.out[0]};
  for (unsigned i = 0; i < 2; ++i) {
    if ((instruction.opcode->variant >> i & 1) == 0) continue;
    if (operands[i].kind != Operand::Kind::vector ||
        std::uint64_t{operands[i].reg} + offset >= registers.first_spare()) {
      throw GiveUp{"the register index is out of range"};
    }
    operands[i].reg += static_cast<std::uint16_t>(offset);
  }
  Snapshot(registers, operands[0]).write_to(registers, operands[1]);
  wave.emit_with_registers(std::array{operands[0].range()}, std::array{operands[1].range()});
}

}  // namespace

void add_cross_lane(OpcodeTable& table) {
  const auto add = [&](std::string_view names, Handler run, std::string_view operands,
                       std::uint32_t variant = 0) {
    const bool is_ds = names.starts_with("ds_");
    table.add(names, {.run = run,
                      .operands = operands,
                      .unit = is_ds ? Unit::control : Unit::vector,
                      .implicit = static_cast<std::uint8_t>(
                          run == run_relative_move ? kReadsM0 | kIndexesRegisters : 0),
                      .variant = variant});
  };
  add("v_readfirstlane_b32", run_read_first_lane, "d0");
  add("v_readlane_b32", run_read_lane, "d0s");
  add("v_writelane_b32", run_write_lane, "dss");
  add("v_pk_mov_b32", run_pack_dwords, "d01");
  add("v_swap_b32 v_swap_b16", run_swap, "Dw");
  add("v_permlane16_swap_b32", run_swap, "Dw", 16);
  add("v_permlane32_swap_b32", run_swap, "Dw", 32);
  add("v_movrels_b32", run_relative_move, "d0", 1);
  add("v_movreld_b32", run_relative_move, "d0", 2);
  add("v_movrelsd_b32", run_relative_move, "d0", 3);
  add("ds_bpermute_b32", run_permute, "dax", kPull);
  add("ds_bpermute_fi_b32", run_permute, "dax", kPullFromAny);
  add("ds_permute_b32", run_permute, "dax", kPush);
  add("ds_swizzle_b32", run_swizzle, "da");
}

}  // namespace inflight::amdgpu
