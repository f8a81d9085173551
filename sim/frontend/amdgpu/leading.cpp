// What a wave tells the simt::Lead that makes it stand for others.
#include "frontend/amdgpu/address_map.h"
#include "frontend/amdgpu/alu/vector_modes.h"
#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/memory/addressing.h"
#include "frontend/amdgpu/memory/copies.h"
#include "frontend/amdgpu/sync/replays.h"
#include "frontend/amdgpu/unknown_index.h"
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu {
namespace {

bool is_lane_access_to_global(const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  const bool is_plain = opcode.memory.verb != MemoryForm::Verb::atomic && !opcode.memory.is_block &&
                        instruction.modifiers.scope == MemoryScope::wave;
  return is_plain && opcode.run != run_tensor &&
         (opcode.run == run_global || opcode.role == simt::Role::copy);
}

void add_frame(const Instruction& instruction, bool has_all_lanes, simt::Usage& usage) {
  const MemoryForm& form = instruction.opcode->memory;
  if (instruction.opcode->run != run_scratch && instruction.opcode->run != run_flat) return;
  usage.frame = {0, UINT32_MAX};
  const std::int64_t offset = instruction.modifiers.offset;
  const bool is_fixed = instruction.opcode->run == run_scratch &&
                        !instruction.in[kAddress].is_register() &&
                        !instruction.in[kBase].is_register();
  if (!is_fixed || form.is_block || offset < 0 || offset % 4 != 0 || form.size % 4 != 0) return;
  usage.frame = {offset / 4, (offset + form.size) / 4};
  if (!has_all_lanes) return;
  if (form.verb == MemoryForm::Verb::store) usage.spills = instruction.in[kData].range();
  if (form.verb == MemoryForm::Verb::load) usage.reloads = instruction.out[0].range();
}

}  // namespace

simt::UsageKey Wave::usage_key() const {
  using enum simt::UsageKey::Lanes;
  return {instruction_->op.site, instruction_, registers.all_active() ? all : some};
}

simt::Usage Wave::usage() const {
  const Instruction& instruction = *instruction_;
  const Opcode& opcode = *instruction.opcode;
  simt::Usage usage{
      .is_indirect = opcode.has(kIndexesRegisters) || instruction.run == run_in_unknown_index_mode,
      .writes_in_part = !registers.all_active() || opcode.memory.half != MemoryForm::Half::none ||
                        instruction.out[0].part != Operand::Part::whole ||
                        opcode.unit != Unit::control,
      .reads = {instruction.reads.begin(), instruction.reads.end()},
      .writes = {instruction.writes.begin(), instruction.writes.end()}};
  usage.is_pure = opcode.unit != Unit::control && opcode.role == simt::Role::quiet &&
                  opcode.flow == Flow::next && !usage.is_indirect &&
                  instruction.run != run_and_reindex && instruction.run != run_after_replays &&
                  !opcode.has(kWritesMode);
  if (opcode.flow == Flow::branch && opcode.has(kReadsScc))
    usage.reads.push_back(Operand::scalar(sgpr::kScc).range());
  if (opcode.flow == Flow::branch && opcode.has(kReadsVcc))
    usage.reads.push_back(Operand::scalar(sgpr::kVcc, target().mask_registers()).range());
  if (instruction.writes_exec)
    usage.writes.push_back(usage.steering.emplace_back(registers.exec_operand().range()));
  add_frame(instruction, registers.all_active(), usage);
  if (opcode.run != run_tensor && !is_lane_access_to_global(instruction)) return usage;

  usage.reads.clear();
  if (opcode.has(kReadsM0)) usage.reads.push_back(Operand::scalar(sgpr::kM0).range());
  for (std::size_t i = 0; i < instruction.in.size(); ++i) {
    const bool is_address =
        opcode.run == run_tensor || i == kAddress || i == kBase || i == kScalarOffset;
    if (instruction.in[i].is_register())
      (is_address ? usage.addresses : usage.reads).push_back(instruction.in[i].range());
  }
  return usage;
}

std::optional<simt::GlobalReach> Wave::global_reach() {
  const bool reads = instruction_->opcode->memory.verb == MemoryForm::Verb::load;
  if (instruction_->opcode->run == run_tensor) return tensor_reach(*this, *instruction_);
  const simt::LaneAccess lanes = access_of(*this, *instruction_);
  const Footprint bytes = kernel_.footprints().of(lanes);
  if (region_of(bytes.base) >= address_map::kKernargRegion) return std::nullopt;
  return simt::GlobalReach{bytes, simt::layout_digest(lanes), reads};
}

simt::RegisterValue Wave::save(unsigned number) {
  if (number >= RegisterRange::kFirstVector)
    return registers.vectors().save(number - RegisterRange::kFirstVector, patterns());
  const Scalar value = registers.scalar(number);
  return {static_cast<std::uint32_t>(value.bits), static_cast<std::uint32_t>(value.known),
          value.inputs};
}

void Wave::restore(unsigned number, const simt::RegisterValue& value) {
  number >= RegisterRange::kFirstVector
      ? registers.vectors().restore(number - RegisterRange::kFirstVector, value)
      : registers.set_scalar(number, {value.bits, value.known, value.inputs});
}

std::optional<std::uint64_t> Wave::state_digest() {
  const RegisterRange all[] = {
      {0, sgpr::kCount},
      {RegisterRange::kFirstVector, static_cast<std::uint16_t>(registers.first_spare())}};
  return digest_of_state(std::uint64_t{registers.banks} << 32 | registers.pc, all);
}

}  // namespace inflight::amdgpu
