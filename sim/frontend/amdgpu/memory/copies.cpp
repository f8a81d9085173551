#include "frontend/amdgpu/memory/copies.h"

#include <fmt/core.h>

#include <boost/container_hash/hash.hpp>

#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/memory/addressing.h"
#include "frontend/amdgpu/memory/lane_data.h"
#include "frontend/amdgpu/sync/lds_barriers.h"
#include "frontend/simt/flags.h"

namespace inflight::amdgpu {
namespace {

using Family = MemoryForm::Family;
using Verb = MemoryForm::Verb;
using state::KnownMemory;

void copy_lanes(Wave& wave, const Instruction& instruction, OperationId operation, LaneAccess& lds,
                LaneAccess& global) {
  confine_to_lds(wave, lds);
  const bool is_load = instruction.opcode->memory.verb == Verb::load;
  if (is_load) global.active &= lds.active;
  const LaneAccess& from = is_load ? global : lds;
  const LaneAccess& to = is_load ? lds : global;
  simt::FootprintMaker& footprints = wave.kernel().footprints();
  const Copy copy{is_load, footprints.of(lds), footprints.of(global),
                  simt::shuffle_digest(from, to)};
  start_copy(wave, instruction, operation, copy);

  const auto memories = memories_of(wave, copy);
  const Footprint& source = copy.source();
  if (!copy.is_located() || source.empty() || !memories.first.may_hold(source.base, source.end()))
    return;
  simt::copy_lanes(memories.first, from, memories.second, to);
}

/// gfx9 puts the lanes side by side from M0 on.
void run_direct_load(Wave& wave, const Instruction& instruction) {
  const std::uint32_t size = instruction.opcode->memory.size;
  Scalar base = wave.registers.scalar(sgpr::kM0);
  // M0 gives as many bits as an address in LDS has.
  const unsigned bits = std::bit_width(wave.target().machine.spaces[wave.target().lds].size - 1);
  base.bits = (base.bits & simt::low_bits(bits)) + instruction.modifiers.offset;
  LaneAccess global = access_of(wave, instruction);
  LaneAccess lds = lds_access_by_lane(wave, base, size <= 4 ? 4 : 16, std::max(size, 4U));
  copy_lanes(wave, instruction, wave.target().async_load, lds, global);
}

/// Leaves `transfer` only its share to fetch, and adds the whole source for the check to see.
void share_source(Wave& wave, const Instruction& instruction, const Copy& copy,
                  Transfer& transfer) {
  const bool has_mask_in_m0 = instruction.opcode->has(kReadsM0);
  const std::optional<Footprint> share =
      multicast_share(wave, copy.global,
                      has_mask_in_m0 ? wave.registers.scalar(sgpr::kM0).bits : copy.multicast_mask);
  if (!share) return;
  transfer.source = *share;
  // Equal shares of different sources are not equal data.
  boost::hash_combine(transfer.contents.shuffle, copy.global.base);
  boost::hash_combine(transfer.contents.shuffle, copy.global.shape->id);
  wave.emit(Transfer{.operation = transfer.operation,
                     .extends = true,
                     .source = copy.global,
                     .scope = transfer.scope});
}

Opcode copy_row(Handler run, std::string_view operands, const MemoryForm& form,
                std::uint8_t implicit = 0) {
  return {.run = run,
          .operands = operands,
          .implicit = implicit,
          .role = simt::Role::copy,
          .memory = form};
}

}  // namespace

std::pair<const KnownMemory&, KnownMemory&> memories_of(Wave& wave, const Copy& copy) {
  KnownMemory& global = wave.launch().memory.known();
  KnownMemory& lds = wave.workgroup().lds.known;
  return {copy.is_load ? global : lds, copy.is_load ? lds : global};
}

void start_copy(Wave& wave, const Instruction& instruction, OperationId operation,
                const Copy& copy) {
  Op& op = wave.emit(Transfer{.operation = operation,
                              .source = copy.source(),
                              .destination = copy.destination(),
                              .contents = {.shuffle = copy.shuffle},
                              .scope = instruction.modifiers.scope});
  if (wave.kernel().geometry().is_clustered())
    share_source(wave, instruction, copy, std::get<Transfer>(op.action));
  if (copy.lds.empty() && wave.exec_follows_guess()) {
    wave.launch().guesses.copy_emptied(instruction.index, instruction.line(), wave.guess_inputs());
  } else {
    wave.launch().guesses.copy_reached(instruction.index);
  }
  WorkgroupState& workgroup = wave.workgroup();
  if (copy.is_load) {
    workgroup.lds.inputs |= wave.kernel().arguments().data_inputs(copy.global.base);
    overwrite_lds_barriers(workgroup, copy.lds);
    if (copy.lds.unknown != 0) workgroup.lds.known = {};
  }
  if (copy.destination().unknown != 0 && copy.destination().region == 0) return;
  memories_of(wave, copy).second.forget(copy.destination());
  if (!copy.is_load && copy.global.unknown == 0) lose_flags(wave, copy.global);
}

OperationId available(const Wave& wave, std::optional<OperationId> operation) {
  if (!operation) throw GiveUp{fmt::format("{} has no such copy", wave.target().machine.name)};
  return *operation;
}

void run_async_copy(Wave& wave, const Instruction& instruction) {
  const MemoryForm& form = instruction.opcode->memory;
  const OperationId operation = available(
      wave, form.verb == Verb::load ? wave.target().async_load : wave.target().async_store);
  LaneAccess global = access_of(wave, instruction);
  LaneAccess lds = lds_access(wave, instruction.in[kData], instruction.modifiers.offset, form.size,
                              wave.registers.exec());
  copy_lanes(wave, instruction, operation, lds, global);
}

void add_copies(OpcodeTable& table) {
  for (const std::uint8_t size : {1, 4, 8, 16}) {
    const unsigned bits = 8 * size;
    table.add(fmt::format("global_load_async_to_lds_b{}", bits),
              copy_row(run_async_copy, "Xab", {.size = size}));
    table.add(fmt::format("cluster_load_async_to_lds_b{}", bits),
              copy_row(run_async_copy, "Xab", {.size = size}, kReadsM0));
    table.add(fmt::format("global_store_async_from_lds_b{}", bits),
              copy_row(run_async_copy, "axb", {.verb = Verb::store, .size = size}));
  }
  constexpr std::pair<std::string_view, std::uint8_t> kDirectLoads[] = {
      {"ubyte", 1}, {"sbyte", 1},    {"ushort", 2},  {"sshort", 2},
      {"dword", 4}, {"dwordx3", 12}, {"dwordx4", 16}};
  for (const auto& [ending, size] : kDirectLoads) {
    table.add(fmt::format("global_load_lds_{}", ending),
              copy_row(run_direct_load, "ab", {.size = size}, kReadsM0));
    table.add(fmt::format("buffer_load_{}{}", ending, kToLdsSuffix),
              copy_row(run_direct_load, "abo", {.family = Family::buffer, .size = size}, kReadsM0));
  }
  table.add("tensor_load_to_lds", copy_row(run_tensor, "ss?ss", {}));
  table.add("tensor_store_from_lds", copy_row(run_tensor, "ss?ss", {.verb = Verb::store}));
}

}  // namespace inflight::amdgpu
