#include "frontend/amdgpu/decode/handlers.h"

#include "frontend/amdgpu/address_map.h"
#include "frontend/amdgpu/memory/addressing.h"
#include "frontend/amdgpu/memory/lane_data.h"
#include "frontend/amdgpu/sync/lds_barriers.h"
#include "frontend/simt/flags.h"
#include "frontend/simt/polls.h"

namespace inflight::amdgpu {
namespace {

using Verb = MemoryForm::Verb;
using state::KnownMemory;

Verb verb_of(const Instruction& instruction) { return instruction.opcode->memory.verb; }

bool has_result(const Instruction& instruction) { return instruction.out[0].is_present(); }

Transfer transfer_of(const Instruction& instruction, OperationId operation,
                     const Footprint& bytes) {
  Transfer transfer{.operation = operation};
  (verb_of(instruction) == Verb::load ? transfer.source : transfer.destination) = bytes;
  if (verb_of(instruction) == Verb::atomic) transfer.atomicity = Transfer::Atomicity::atomic;
  return transfer;
}

bool may_be_known(const KnownMemory& memory, const Footprint& bytes) {
  return !bytes.empty() && bytes.unknown == 0 && memory.may_hold(bytes.base, bytes.end());
}

/// One address operand's share of an instruction: its bytes, and the registers that go with them.
struct AccessPart {
  const LaneAccess& access;
  Operand result;
  Operand data;
};

AccessPart whole(const Instruction& instruction, const LaneAccess& access) {
  return {access, instruction.out[0], instruction.in[kData]};
}

void load(Wave& wave, const Instruction& instruction, std::initializer_list<AccessPart> parts,
          LaneMask lanes, const Footprint& bytes, const KnownMemory& memory, InputSet inputs) {
  for (const AccessPart& part : parts) {
    if (may_be_known(memory, bytes) || part.access.active != lanes) {
      load_lanes(wave, instruction, part.result, lanes, part.access, memory, inputs);
    } else {
      load_unknown(wave, part.result, lanes, inputs | bytes.unknown);
    }
  }
}

Contents store(const Wave& wave, const Instruction& instruction,
               std::initializer_list<AccessPart> parts, const Footprint& bytes,
               KnownMemory& memory) {
  if (bytes.region != 0) memory.forget(bytes);
  if (bytes.empty() || bytes.unknown != 0) return {};
  const auto is_worth_storing = [&](const AccessPart& part) {
    return has_known_data(wave, part.data, part.access.active);
  };
  if (verb_of(instruction) == Verb::atomic || std::ranges::none_of(parts, is_worth_storing)) {
    memory.forget(bytes);
    return {};
  }
  simt::StoredBytes record(bytes);
  for (const AccessPart& part : parts)
    store_lanes(wave, instruction, part.data, part.access, memory, &record);
  return {.bytes = record.take()};
}

void access_lds(Wave& wave, const Instruction& instruction, std::initializer_list<AccessPart> parts,
                LaneMask lanes, Transfer transfer) {
  WorkgroupState& workgroup = wave.workgroup();
  if (verb_of(instruction) == Verb::load) {
    if (parts.size() == 1 && load_lds_barrier(wave, parts.begin()->access, transfer)) return;
    load(wave, instruction, parts, lanes, transfer.source, workgroup.lds.known,
         workgroup.lds.inputs);
  } else {
    if (transfer.destination.unknown != 0) workgroup.lds.known = {};
    overwrite_lds_barriers(workgroup, transfer.destination);
    transfer.contents = store(wave, instruction, parts, transfer.destination, workgroup.lds.known);
    for (const AccessPart& part : parts) {
      workgroup.lds.inputs |= inputs_of_data(wave, part.data) & ~wave.inputs().kept_when_known();
      load_unknown(wave, part.result, lanes, workgroup.lds.inputs);
    }
  }
  wave.emit(std::move(transfer));
}

void access_lds(Wave& wave, const Instruction& instruction, LaneAccess& access,
                OperationId operation) {
  const LaneMask lanes = access.active;
  confine_to_lds(wave, access);
  access_lds(wave, instruction, {whole(instruction, access)}, lanes,
             transfer_of(instruction, operation, wave.kernel().footprints().of(access)));
}

/// A narrow argument that was given may share its dword with one that was not.
void load_known_bytes(Wave& wave, const Operand& result, const Footprint& bytes) {
  const KnownMemory& arguments = wave.kernel().arguments().memory();
  for (unsigned dword = 0; dword < result.count && 4 * dword + 4 <= bytes.bytes(); ++dword) {
    Scalar value = wave.registers.scalar(result.reg + dword);
    if (value.is_known()) continue;
    for (unsigned byte = 0; byte < 4; ++byte) {
      const state::Datum datum = arguments.load(bytes.base + 4 * dword + byte, 1);
      if (!datum.known) continue;
      value.bits |= std::uint64_t{datum.bits} << 8 * byte;
      value.known |= std::uint64_t{0xff} << 8 * byte;
    }
    if (static_cast<std::uint32_t>(value.known) != 0)
      wave.registers.set_scalar(result.reg + dword, value);
  }
}

/// Arguments and addresses of functions never change, and are taken to be cached.
bool load_constant(Wave& wave, const Instruction& instruction, const LaneAccess& access,
                   LaneMask lanes, const Footprint& bytes) {
  if (bytes.empty() || bytes.unknown != 0) return false;
  const std::uint64_t region = region_of(bytes.base);
  if (region == region_of(address_map::kGot)) {
    wave.receive(lanes, Scalar::of(bytes.base - address_map::kGot + address_map::kCode));
    return true;
  }
  if (region != address_map::kKernargRegion) return false;
  load_lanes(wave, instruction, instruction.out[0], lanes, access,
             wave.kernel().arguments().memory(), simt::Inputs::kUnset);
  if (instruction.opcode->memory.is_scalar()) load_known_bytes(wave, instruction.out[0], bytes);
  return true;
}

void access_global(Wave& wave, const Instruction& instruction, const LaneAccess& access,
                   LaneMask lanes, OperationId operation) {
  wave.has_accessed_memory = true;
  const Footprint bytes = wave.kernel().footprints().of(access);
  Transfer transfer = transfer_of(instruction, operation, bytes);
  if (instruction.opcode->memory.is_scalar() && access.size > 4) transfer.weight = 2;
  const MemoryForm& form = instruction.opcode->memory;
  transfer.scope = instruction.modifiers.scope;
  transfer.runs_once =
      form.verb == Verb::atomic && form.family != MemoryForm::Family::buffer && !form.is_scalar();
  // On a wide access, a narrow scope is no more than a hint to the cache.
  if (transfer.scope >=
      (access.size <= simt::kWidestFlag ? MemoryScope::workgroup : MemoryScope::device))
    transfer.atomicity = Transfer::Atomicity::atomic;
  const bool is_located = !bytes.empty() && bytes.unknown == 0;
  const bool is_for_flags = is_located && transfer.atomicity != Transfer::Atomicity::plain;
  simt::GlobalMemory& memory = wave.launch().memory;
  const InputSet inputs = wave.kernel().arguments().data_inputs(bytes.base);

  if (verb_of(instruction) != Verb::load) {
    if (is_for_flags || (is_located && (memory.has_flag_in(bytes) || is_plain_flag(wave, bytes)))) {
      update_flags(wave, access, transfer);
      return;
    }
    transfer.contents =
        store(wave, instruction, {whole(instruction, access)}, bytes, memory.known());
    load_unknown(wave, instruction.out[0], lanes, inputs | bytes.unknown);
  } else if (load_constant(wave, instruction, access, lanes, bytes)) {
    transfer.source = {};
  } else if (is_located && load_flags(wave, access, transfer)) {
    return;
  } else {
    load(wave, instruction, {whole(instruction, access)}, lanes, bytes, memory.known(), inputs);
  }
  wave.emit(std::move(transfer));
}

/// Scratch is private to a lane, so it has values but no footprint.
void access_scratch(Wave& wave, const Instruction& instruction, const LaneAccess& access) {
  if (access.active == 0) return;
  if (verb_of(instruction) == Verb::load) {
    load_lanes(wave, instruction, instruction.out[0], access.active, access, wave.scratch,
               simt::Inputs::kData);
  } else if (access.unknown != 0 || verb_of(instruction) == Verb::atomic) {
    wave.scratch = {};
    load_unknown(wave, instruction.out[0], access.active, simt::Inputs::kData);
  } else {
    store_lanes(wave, instruction, instruction.in[kData], access, wave.scratch);
  }
}

OperationId operation_of(const Instruction& instruction, const Target& target) {
  const MemoryForm& form = instruction.opcode->memory;
  if (form.is_scalar()) return target.scalar_load;
  const bool is_flat = form.family == MemoryForm::Family::flat;
  if (has_result(instruction)) return is_flat ? target.flat_load : target.load;
  return is_flat ? target.flat_store : target.store;
}

Operand dwords_of(Operand operand, unsigned first, unsigned count) {
  if (!operand.is_present()) return operand;
  operand.reg += first;
  operand.count = static_cast<std::uint16_t>(count);
  return operand;
}

}  // namespace

void run_ds(Wave& wave, const Instruction& instruction) {
  if (continue_peeled_poll(wave, wave.target().ds)) return;
  LaneAccess access = access_of(wave, instruction);
  access_lds(wave, instruction, access, wave.target().ds);
}

void run_ds_pair(Wave& wave, const Instruction& instruction) {
  LaneAccess first = access_of(wave, instruction);
  LaneAccess second = second_ds_access(wave, instruction);
  confine_to_lds(wave, first);
  confine_to_lds(wave, second);
  const Operand& result = instruction.out[0];
  const unsigned dwords = result.count / 2;
  access_lds(
      wave, instruction,
      {{first, dwords_of(result, 0, dwords), instruction.in[kData]},
       {second, dwords_of(result, dwords, dwords), instruction.in[kSecondData]}},
      wave.registers.exec(),
      transfer_of(instruction, wave.target().ds, wave.kernel().footprints().of(first, second)));
}

void run_global(Wave& wave, const Instruction& instruction) {
  const OperationId operation = operation_of(instruction, wave.target());
  if (continue_peeled_poll(wave, operation)) return;
  LaneAccess access = access_of(wave, instruction);
  if (instruction.opcode->memory.is_block) {
    const auto dwords = wave.require(wave.registers.scalar(sgpr::kM0), "the block");

    if ((dwords & (dwords + 1)) != 0) {
      throw GiveUp{"a block of global memory with holes in it is not modelled"};
    }
    access.size = 4 * std::popcount(dwords);
  }
  access_global(wave, instruction, access, wave.lanes(), operation);
}

void run_scratch(Wave& wave, const Instruction& instruction) {
  if (instruction.opcode->memory.is_block)
    wave.require(wave.registers.scalar(sgpr::kM0), "the block");
  access_scratch(wave, instruction, access_of(wave, instruction));
  wave.has_accessed_memory = true;
  wave.emit(Transfer{.operation = operation_of(instruction, wave.target())});
}

/// It always counts on two counters, but its result waits only for the spaces that it touches.
void run_flat(Wave& wave, const Instruction& instruction) {
  const OperationId outer = operation_of(instruction, wave.target());
  const OperationId inner = wave.target().flat_ds;
  FlatParts parts = split_flat(wave, access_of(wave, instruction));
  if (parts.lds.unknown != 0 && wave.kernel().lds_bytes() == 0) parts.lds.active = 0;
  const bool touches_lds = parts.lds.active != 0 || parts.lds.unknown != 0;
  const bool is_lds_only = touches_lds && (parts.global.active | parts.scratch.active) == 0;
  if (continue_peeled_poll(wave, is_lds_only ? inner : outer)) return;

  access_scratch(wave, instruction, parts.scratch);
  if (is_lds_only) access_lds(wave, instruction, parts.lds, inner);
  access_global(wave, instruction, parts.global, parts.global.active, outer);
  if (is_lds_only) return;
  access_lds(wave, instruction, parts.lds, inner);
  if (touches_lds) {
    wave.emit(Transfer{.operation = inner, .extends = true}).writes = instruction.op.writes;
  }
}

}  // namespace inflight::amdgpu
