#include <fmt/core.h>

#include "frontend/amdgpu/flags.h"
#include "frontend/amdgpu/handlers.h"
#include "frontend/amdgpu/lane_data.h"
#include "frontend/amdgpu/lds_barriers.h"

namespace inflight::amdgpu {
namespace {

using Family = MemoryForm::Family;
using Verb = MemoryForm::Verb;
using state::KnownMemory;

/// The two sides of a copy between global memory and LDS.
struct Copy {
  bool is_load = true;
  Footprint lds;
  Footprint global;
  std::uint64_t shuffle = 0;

  const Footprint& source() const { return is_load ? global : lds; }
  const Footprint& destination() const { return is_load ? lds : global; }
  bool is_located() const { return lds.unknown == 0 && global.unknown == 0; }
};

/// The memories that a copy reads and writes.
std::pair<const KnownMemory&, KnownMemory&> memories_of(Wave& wave, const Copy& copy) {
  KnownMemory& global = wave.launch().memory.known();
  KnownMemory& lds = wave.workgroup().lds;
  return {copy.is_load ? global : lds, copy.is_load ? lds : global};
}

/// Emits the copy, and forgets what its destination held.
void start(Wave& wave, const Instruction& instruction, OperationId operation, const Copy& copy) {
  wave.emit(instruction, Transfer{.operation = operation,
                                  .source = copy.source(),
                                  .destination = copy.destination(),
                                  .contents = {.shuffle = copy.shuffle}});
  if (copy.lds.empty() && wave.exec_follows_guess()) {
    wave.launch().guesses.copy_emptied(instruction.index, wave.guess_inputs());
  } else {
    wave.launch().guesses.copy_reached(instruction.index);
  }
  WorkgroupState& workgroup = wave.workgroup();
  if (copy.is_load) {
    workgroup.lds_inputs |= wave.kernel().arguments().data_inputs(copy.global.base);
    overwrite_lds_barriers(workgroup, copy.lds);
    if (copy.lds.unknown != 0) workgroup.lds = {};
  }
  if (copy.destination().unknown != 0) return;
  memories_of(wave, copy).second.forget(copy.destination());
  if (!copy.is_load) lose_flags(wave, instruction, copy.global);
}

void copy_lanes(Wave& wave, const Instruction& instruction, OperationId operation,
                LaneAccess& lds, LaneAccess& global) {
  if (!confine_to_lds(wave, instruction, lds)) return;
  const bool is_load = instruction.opcode->memory.verb == Verb::load;
  if (is_load) global.active &= lds.active;
  const LaneAccess& from = is_load ? global : lds;
  const LaneAccess& to = is_load ? lds : global;
  slice::FootprintMaker& footprints = wave.kernel().footprints();
  const Copy copy{is_load, footprints.of(lds), footprints.of(global), slice::shuffle_digest(from, to)};
  start(wave, instruction, operation, copy);

  const auto memories = memories_of(wave, copy);
  const Footprint& source = copy.source();
  if (!copy.is_located() || source.empty() || !memories.first.may_hold(source.base, source.end())) return;
  slice::for_each_lane(from.active & to.active, [&](unsigned lane) {
    memories.second.copy(memories.first, from.address[lane], to.address[lane],
                         std::min(from.size_of(lane), to.size_of(lane)));
  });
}

/// Gives up on a chip that lacks the operation.
bool is_available(Wave& wave, const Instruction& instruction, std::optional<OperationId> operation) {
  if (!operation) {
    wave.give_up(instruction, fmt::format("{} has no such copy", wave.target().machine.name));
  }
  return operation.has_value();
}

void run_async_copy(Wave& wave, const Instruction& instruction) {
  const MemoryForm& form = instruction.opcode->memory;
  const auto operation = form.verb == Verb::load ? wave.target().async_load : wave.target().async_store;
  if (!is_available(wave, instruction, operation)) return;
  LaneAccess global = access_of(wave, instruction);
  LaneAccess lds = lds_access(wave, instruction.in[kData], instruction.modifiers.offset, form.size,
                              wave.registers.exec());
  copy_lanes(wave, instruction, *operation, lds, global);
}

/// gfx9 puts the lanes side by side from M0 on.
void run_direct_load(Wave& wave, const Instruction& instruction) {
  const std::uint32_t size = instruction.opcode->memory.size;
  Scalar base = wave.registers.scalar(sgpr::kM0);
  base.bits = (base.bits & slice::low_bits(18)) + instruction.modifiers.offset;
  LaneAccess global = access_of(wave, instruction);
  LaneAccess lds = lds_access_by_lane(wave, base, size <= 4 ? 4 : 16, std::max(size, 4U));
  copy_lanes(wave, instruction, wave.target().async_load, lds, global);
}

/// A descriptor with each unknown part replaced by the value that touches the most LDS.
struct PartDescriptor {
  TensorDescriptor descriptor;
  /// Nonzero if the global side is not known.
  InputSet global_unknown = 0;
  /// The same for what cannot be done without.
  InputSet missing = 0;
};

PartDescriptor read_descriptor(const Wave& wave, const Instruction& instruction) {
  using Dwords = decltype(TensorDescriptor::dwords);
  constexpr std::uint32_t kAll = UINT32_MAX;
  // The bits that only place or bound the global side, and the bits that hold bounds.
  constexpr Dwords kGlobalSide = {0,    0,    kAll, kAll, 0,    0xffff0000, kAll, 0xffff, 0,          kAll,
                                  kAll, kAll, kAll, kAll, kAll, 0xffff,     kAll, kAll,   0x0000ffff, kAll};
  constexpr Dwords kBounds = {0, 0, 0, 0, 0, 0xffff0000, kAll, 0xffff, 0, 0, 0, 0, kAll, kAll, 0, 0, 0, 0xffff0000, 0xffff, 0};
  const slice::Inputs& inputs = wave.kernel().inputs();
  PartDescriptor part;
  TensorDescriptor& descriptor = part.descriptor;
  InputSet pointer_inputs = 0;
  for (unsigned group = 0; group < 4; ++group) {
    const unsigned first = TensorDescriptor::kGroups[group];
    for (unsigned i = first; i < TensorDescriptor::kGroups[group + 1]; ++i) {
      const Scalar value = wave.registers.read_dword(instruction.in[group], i - first);
      const bool is_pointer = i == 2 || i == 3;
      const auto unknown = static_cast<std::uint32_t>(
          !is_pointer && inputs.has_placeholder(value.inputs) ? kAll : ~value.known);
      descriptor.dwords[i] = (static_cast<std::uint32_t>(value.bits) & ~unknown) | (unknown & kBounds[i]);
      pointer_inputs |= is_pointer ? value.inputs : 0;
      if (unknown == 0) continue;
      const bool holds_indices = group >= 2 && descriptor.gathers();
      const bool holds_lds_increment = i == 13 && descriptor.field(1, 19, 1) != 0;
      const bool is_global_side = holds_indices || (!holds_lds_increment && (unknown & ~kGlobalSide[i]) == 0);
      (is_global_side ? part.global_unknown : part.missing) |= value.inputs != 0 ? value.inputs : slice::Inputs::kData;
    }
  }
  part.global_unknown |= doubt_about_pointer(wave, descriptor.global_address(), pointer_inputs);
  return part;
}

Copy tensor_copy(Wave& wave, const PartDescriptor& part, bool is_load) {
  ShapeTable& shapes = wave.kernel().footprints().shapes();
  const TensorTiles::Tile& tile =
      wave.kernel().tensor_tiles().tile(part.descriptor, is_load, wave.target().lds, shapes);
  Copy copy{is_load, tile.lds, tile.global, tile.shuffle};
  copy.lds.base += part.descriptor.lds_address();
  copy.global.base += part.descriptor.global_address();
  if (part.global_unknown != 0) {
    copy.global = shapes.unlocated(SpaceId::global, copy.lds.bytes(), part.global_unknown);
  }
  return copy;
}

void run_tensor(Wave& wave, const Instruction& instruction) {
  const std::optional<OperationId> operation = wave.target().tensor;
  if (!is_available(wave, instruction, operation)) return;
  if (wave.certain(wave.registers.read_dword(instruction.in[0], 0), 3) == 0) {
    start(wave, instruction, *operation, {});
    return;
  }
  const PartDescriptor part = read_descriptor(wave, instruction);
  if (part.missing != 0) {
    wave.require(instruction, Scalar::unknown(part.missing), "the descriptor");
    return;
  }
  Copy copy;
  try {
    if (part.descriptor.count() != 1) throw TextError("a descriptor's count must be 0 or 1");
    copy = tensor_copy(wave, part, instruction.opcode->memory.verb == Verb::load);
  } catch (const TextError& error) {
    wave.give_up(instruction, error.what());
    return;
  }
  if (!confine_to_lds(wave, instruction, copy.lds)) return;
  start(wave, instruction, *operation, copy);
  if (copy.is_located() && copy.shuffle == 0 && copy.lds.bytes() == copy.global.bytes()) {
    const auto memories = memories_of(wave, copy);
    memories.second.copy(memories.first, copy.source(), copy.destination());
  }

  if (!part.descriptor.arrives()) return;
  const Address barrier = part.descriptor.barrier_address();
  wave.emit(instruction,
            Transfer{.operation = *operation,
                     .weight = 0,
                     .atomicity = Transfer::Atomicity::atomic,
                     .source = wave.kernel().footprints().shapes().contiguous(wave.target().lds, barrier, 8)});
  arrive_at_lds_barrier(wave, instruction, barrier, 1, *operation);
}

Opcode copy_row(Handler run, std::string_view operands, const MemoryForm& form,
                std::uint8_t implicit = 0) {
  return {.run = run, .operands = operands, .implicit = implicit, .role = slice::Role::copy, .memory = form};
}

}  // namespace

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
