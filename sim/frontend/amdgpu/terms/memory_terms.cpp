#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/memory/addressing.h"
#include "frontend/amdgpu/memory/copies.h"
#include "frontend/amdgpu/memory/tensor_tiles.h"
#include "frontend/amdgpu/terms/wave_terms.h"
#include "frontend/amdgpu/wave.h"
#include "text/strings.h"

namespace inflight::amdgpu {

/// Whatever decides an Op, other than a global address, must have one value in a replay.
void WaveTerms::shape_operands(const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  const auto& in = instruction.in;
  if (opcode.has(kReadsM0)) shape(Operand::scalar(sgpr::kM0));
  if (opcode.run == run_tensor) {
    TensorDescriptor descriptor;
    for (unsigned group = 0; group < 4; ++group) {
      const unsigned first = TensorDescriptor::kGroups[group];
      for (unsigned i = 0; i < in[group].count && first + i < TensorDescriptor::kGroups[group + 1];
           ++i) {
        shape(in[group], i, ~descriptor.global_side_in(first + i));
        descriptor.dwords[first + i] =
            static_cast<std::uint32_t>(wave_.registers.read_dword(in[group], i).bits);
      }
    }
  } else if (opcode.run == run_async_copy) {
    shape(in[kData]);
  } else if (opcode.role == simt::Role::quiet) {
    if (opcode.has(kIndexesRegisters) && opcode.has(kWritesMode)) shape(in[0]);
  } else if (opcode.run == run_scratch) {
    shape(in[kAddress]);
    shape(in[kBase]);
  } else if (opcode.role != simt::Role::copy && opcode.run != run_global &&
             opcode.run != run_flat) {
    shape(in[kAddress]);
  }
}

bool WaveTerms::follow_memory(const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  const MemoryForm& form = opcode.memory;
  const bool is_copy = opcode.role == simt::Role::copy;
  if (opcode.run == run_tensor) return true;
  const bool is_lds = opcode.run == run_ds || opcode.run == run_ds_pair;
  if (!is_copy && !is_lds && opcode.run != run_global && opcode.run != run_flat &&
      opcode.run != run_scratch)
    return false;

  const LaneAccess access = access_of(wave_, instruction);
  const FlatParts parts =
      opcode.run == run_flat ? split_flat(wave_, access) : FlatParts{access, access, access};
  const bool is_global = !is_lds && opcode.run != run_scratch;
  if (is_global)
    note_global(parts.global, global_addresses(instruction, parts.global.active),
                form.verb != MemoryForm::Verb::load);
  if (is_copy) return true;
  const bool may_change =
      instruction.modifiers.scope > MemoryScope::wave && form.verb == MemoryForm::Verb::load;
  if (form.verb == MemoryForm::Verb::atomic || form.transposes || form.is_block || may_change) {
    if (opcode.run == run_scratch && form.verb != MemoryForm::Verb::load)
      private_memory().reset(fresh());
    return false;
  }

  explore::TermMemory* const lds = &memory(wave_.target().lds);
  const Operand& data = instruction.in[kData];
  // Lanes that a bounds check drops read 0.
  for (unsigned dword = 0; dword < instruction.out[0].count; ++dword)
    write(instruction.out[0], dword, wave_.lanes(), uniform(explore::kFalse));
  if (is_lds || opcode.run == run_flat) follow_part(instruction, parts.lds, lds, data, 0);
  if (opcode.run == run_ds_pair)
    follow_part(instruction, second_ds_access(wave_, instruction), lds, instruction.in[kSecondData],
                instruction.out[0].count / 2);
  if (opcode.run == run_scratch || opcode.run == run_flat)
    follow_part(instruction, parts.scratch, &private_memory(), data, 0);
  if (is_global) follow_part(instruction, parts.global, nullptr, data, 0);
  return true;
}

void WaveTerms::follow_part(const Instruction& instruction, const LaneAccess& access,
                            explore::TermMemory* memory, const Operand& data,
                            unsigned first_result) {
  const MemoryForm& form = instruction.opcode->memory;
  const bool is_lds = memory != nullptr && memory != &private_memory();
  const unsigned size = std::min(access.size, 4U);
  const Operand& result = instruction.out[0];
  TermRow addresses = addresses_of(access);
  if (memory == nullptr && access.unknown != 0 && form.verb == MemoryForm::Verb::load)
    addresses = global_addresses(instruction, access.active);

  for (unsigned offset = 0; offset < access.size; offset += 4) {
    LaneMask moving = 0;
    simt::for_each_lane(access.active, [&](unsigned lane) {
      const bool is_dropped = offset >= access.size_of(lane) ||
                              (is_lds && access.unknown == 0 &&
                               access.address[lane] + offset >= wave_.kernel().lds_bytes());
      moving |= LaneMask{!is_dropped} << lane;
    });
    const Operand& moved = form.verb == MemoryForm::Verb::load ? result : data;
    const unsigned shift =
        form.half == MemoryForm::Half::high && moved.part == Operand::Part::whole ? 16 : 0;
    if (form.verb == MemoryForm::Verb::store) {
      store(memory, addresses, moving, offset, size,
            extract(lanes(data, offset / 4), shift, 32, moving));
      continue;
    }
    TermRow row = load(memory, addresses, moving, offset, size);
    if (form.sign_extends)
      row = extract(
          map(Operator::sign_extend, row, uniform(Term::literal(std::uint64_t{8} * size)), moving),
          0, form.half == MemoryForm::Half::none ? 32 : 16, moving);
    if (moving != 0)
      write(result, first_result + offset / 4, moving,
            map(Operator::shift_left, row, uniform(Term::literal(shift)), moving));
  }
}

/// A buffer's index is taken to count bytes, which is enough to tell addresses apart.
TermRow WaveTerms::global_addresses(const Instruction& instruction, LaneMask active) {
  const MemoryForm& form = instruction.opcode->memory;
  const auto& in = instruction.in;
  const bool is_buffer =
      form.family == MemoryForm::Family::buffer || form.family == MemoryForm::Family::scalar_buffer;
  const Term pointer = terms().extract(
      number(in[kBase]), 0, is_buffer ? wave_.target().generation.buffers.base.width : 64);
  const Term base =
      terms().make(Operator::add, terms().make(Operator::add, pointer, number(in[kScalarOffset])),
                   terms().constant(instruction.modifiers.offset));

  TermRow offsets = wide_lanes(in[kAddress]);
  if (is_buffer) offsets = map(Operator::add, lanes(in[kAddress]), lanes(in[kAddress], 1), active);
  if (form.verb != MemoryForm::Verb::load && search().watches_spacing)
    decide_selects(offsets, active);
  if (form.adds_lane)
    offsets = row_of(active,
                     [&](unsigned lane) { return Term::literal(std::uint64_t{lane} * form.size); });
  if (instruction.modifiers.scale_offset)
    offsets = map(Operator::multiply, offsets, uniform(Term::literal(form.size)), active);
  return map(Operator::add, offsets, uniform(base), active);
}

}  // namespace inflight::amdgpu
