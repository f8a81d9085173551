#include "frontend/amdgpu/address_map.h"
#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/decode/shortcuts.h"
#include "frontend/amdgpu/memory/copies.h"

namespace inflight::amdgpu {
namespace {

using simt::LanePattern;
using Verb = MemoryForm::Verb;

/// Bytes about whose contents nothing is known. Empty where the shortcut does not apply.
struct Unread {
  const LanePattern* pattern = nullptr;
  const Shape* shape = nullptr;
  Address base = 0;

  bool empty() const { return shape == nullptr; }
  Footprint in(SpaceId space) const { return {.shape = shape, .base = base, .space = space}; }
};

inline Unread unread(Wave& wave, const LanePattern* pattern, Address base, std::uint32_t size,
                     std::uint32_t distance, const state::KnownMemory& memory) {
  // All lanes of a poll, and of an access to a barrier, have one address.
  if (pattern == nullptr || pattern->span == 0 ||
      memory.may_hold(base, base + pattern->span + distance + size)) {
    return {};
  }
  return {pattern,
          wave.patterns().shape(*pattern, size, distance, wave.kernel().footprints().shapes()),
          base};
}

inline Unread unread_lds(Wave& wave, const Instruction& instruction, const Operand& operand) {
  const MemoryForm& form = instruction.opcode->memory;
  const Modifiers& modifiers = instruction.modifiers;
  const std::int64_t step = form.pair_stride * form.size;
  const std::int64_t offset =
      step == 0 ? modifiers.offset : std::min(modifiers.offset, modifiers.offset1) * step;
  const auto distance =
      static_cast<std::uint32_t>(std::abs(modifiers.offset1 - modifiers.offset) * step);
  const PatternedOperand address = read_patterned(wave, operand, false);
  const Address base = static_cast<std::uint32_t>(address.base + offset);
  if (address.pattern == nullptr ||
      base + address.pattern->span + distance + form.size > wave.kernel().lds_bytes()) {
    return {};
  }
  return unread(wave, address.pattern, base, form.size, distance, wave.workgroup().lds.known);
}

Unread unread_global(Wave& wave, const Instruction& instruction) {
  const bool has_base = instruction.in[kBase].is_present();
  PatternedOperand address = read_patterned(wave, instruction.in[kAddress], !has_base);
  const std::uint32_t size = instruction.opcode->memory.size;
  if (has_base && address.pattern != nullptr) {
    const PatternedOperand base = read_patterned(wave, instruction.in[kBase], true);
    // Generations differ on whether an offset has a sign.
    if (base.pattern == nullptr || address.base + address.pattern->span > INT32_MAX) return {};
    const std::uint32_t scale = instruction.modifiers.scale_offset ? size : 1;
    address = {wave.patterns().sum(*base.pattern, *address.pattern, scale).pattern,
               base.base + address.base * scale};
  }
  address.base += instruction.modifiers.offset;
  if (region_of(address.base) >= address_map::kKernargRegion) return {};
  return unread(wave, address.pattern, address.base, size, 0, wave.launch().memory.known());
}

bool load_unread_lds(Wave& wave, const Instruction& instruction) {
  const Unread source = unread_lds(wave, instruction, instruction.in[kAddress]);
  if (source.empty()) return false;
  wave.registers.forget(instruction.out[0], wave.workgroup().lds.inputs);
  wave.emit_lds_access(source.in(wave.target().lds), true);
  return true;
}

bool store_unknown_to_lds(Wave& wave, const Instruction& instruction) {
  InputSet inputs = 0;
  for (const Operand& data : {instruction.in[kData], instruction.in[kSecondData]}) {
    for (unsigned number = data.reg; number < data.reg + data.count; ++number) {
      if (data.kind != Operand::Kind::vector || !wave.registers.vectors().is_forgotten(number))
        return false;
      inputs |= wave.registers.vectors().inputs(number);
    }
  }
  const Unread destination = unread_lds(wave, instruction, instruction.in[kAddress]);
  if (destination.empty() || !wave.workgroup().lds_barriers.empty()) return false;
  wave.workgroup().lds.inputs |= inputs & ~wave.inputs().kept_when_known();
  wave.emit_lds_access(destination.in(wave.target().lds), false);
  return true;
}

bool load_unread_global(Wave& wave, const Instruction& instruction) {
  const Unread source = unread_global(wave, instruction);
  if (source.empty()) return false;
  wave.registers.forget(instruction.out[0], wave.kernel().arguments().data_inputs(source.base));
  wave.has_accessed_memory = true;
  wave.emit(Transfer{.operation = wave.target().load,
                     .source = source.in(SpaceId::global),
                     .scope = MemoryScope::wave});
  return true;
}

bool copy_unread_to_lds(Wave& wave, const Instruction& instruction) {
  const Unread global = unread_global(wave, instruction);
  const Unread lds = unread_lds(wave, instruction, instruction.in[kData]);
  if (global.empty() || lds.empty()) return false;
  start_copy(
      wave, instruction, wave.target().async_load,
      {true, lds.in(wave.target().lds), global.in(SpaceId::global),
       wave.patterns().shuffle(*global.pattern, *lds.pattern, instruction.opcode->memory.size)});
  return true;
}

}  // namespace

void choose_memory_shortcut(Instruction& instruction) {
  const Handler run = instruction.opcode->run;
  const MemoryForm& form = instruction.opcode->memory;
  if (instruction.run != run || form.adds_lane || form.is_block || form.verb == Verb::atomic ||
      instruction.modifiers.scope > MemoryScope::wave ||
      !std::ranges::all_of(instruction.in, is_plain)) {
    return;
  }
  const bool is_load = form.verb == Verb::load;
  if (run == run_ds || run == run_ds_pair) {
    instruction.run = is_load ? run_shortcut<load_unread_lds> : run_shortcut<store_unknown_to_lds>;
  } else if (is_load && run == run_global && form.family == MemoryForm::Family::global) {
    instruction.run = run_shortcut<load_unread_global>;
  } else if (is_load && run == run_async_copy) {
    instruction.run = run_shortcut<copy_unread_to_lds>;
  }
}

}  // namespace inflight::amdgpu
