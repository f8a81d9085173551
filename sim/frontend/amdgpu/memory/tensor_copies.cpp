#include "explore/term.h"
#include "frontend/amdgpu/memory/addressing.h"
#include "frontend/amdgpu/memory/copies.h"
#include "frontend/amdgpu/sync/lds_barriers.h"

namespace inflight::amdgpu {
namespace {

/// A descriptor whose unknown bounds are replaced by those that touch the most LDS.
struct PartDescriptor {
  TensorDescriptor descriptor;
  /// What the global side depends on, if it is not known.
  InputSet global_unknown = 0;
  /// The same for what cannot be done without.
  InputSet missing = 0;
  bool has_pointer = true;

  void lacks(unsigned dword, std::uint32_t bits, InputSet inputs) {
    descriptor.dwords[dword] |= bits & TensorDescriptor::bounds_in(dword);
    const bool is_global = (bits & ~descriptor.global_side_in(dword)) == 0;
    (is_global ? global_unknown : missing) |= inputs != 0 ? inputs : simt::Inputs::kData;
  }
};

PartDescriptor read_descriptor(const Wave& wave, const Instruction& instruction) {
  PartDescriptor part;
  InputSet pointer_inputs = 0;
  for (unsigned group = 0; group < 4; ++group) {
    const Operand& operand = instruction.in[group];
    const unsigned first = TensorDescriptor::kGroups[group];
    const unsigned count =
        std::min<unsigned>(operand.count, TensorDescriptor::kGroups[group + 1] - first);
    for (unsigned i = 0; i < count; ++i) {
      Scalar value = operand.kind == Operand::Kind::scalar ? wave.registers.scalar(operand.reg + i)
                                                           : Scalar::unknown(0);
      if (group == 0 && i >= 2) {
        pointer_inputs |= value.inputs;
        part.has_pointer &= value.is_known();
      } else if (wave.inputs().has_placeholder(value.inputs)) {
        value = Scalar::unknown(value.inputs);
      }
      part.descriptor.dwords[first + i] = static_cast<std::uint32_t>(value.bits);
      if (!value.is_known())
        part.lacks(first + i, static_cast<std::uint32_t>(~value.known), value.inputs);
    }
  }
  const InputSet doubt =
      doubt_about_pointer(wave, part.descriptor.global_address(), pointer_inputs);
  part.global_unknown |= doubt;
  part.has_pointer &= doubt == 0;
  return part;
}

Copy tensor_copy(Wave& wave, const PartDescriptor& part, bool is_load) {
  ShapeTable& shapes = wave.kernel().footprints().shapes();
  const TensorTiles::Tile& tile =
      wave.kernel().tensor_tiles().tile(part.descriptor, is_load, wave.target().lds, shapes);
  Copy copy{is_load, tile.lds, tile.global, tile.shuffle};
  copy.lds.base += part.descriptor.lds_address();
  if (!copy.global.empty()) copy.global.base += part.descriptor.global_address();
  if (is_load) copy.multicast_mask = part.descriptor.multicast_mask();
  if (part.global_unknown != 0) {
    copy.global = shapes.unlocated(SpaceId::global, copy.lds.bytes(), part.global_unknown,
                                   part.has_pointer ? part.descriptor.global_address() : 0);
  }
  return copy;
}

/// No descriptor is ever assumed, since one of no size would hide every conflict.
void copy_unknown_tile(Wave& wave, const Instruction& instruction, OperationId operation,
                       bool is_load, const PartDescriptor& part) {
  WorkgroupState& workgroup = wave.workgroup();
  const bool may_arrive = wave.certain(wave.registers.read_dword(instruction.in[1], 0),
                                       TensorDescriptor::kArrives) != 0U;
  // Sizes that spill into neighbouring fields are no descriptor, and a search can vary them.
  const bool is_open = !wave.certain(wave.registers.read_dword(instruction.in[0], 1)) ||
                       !wave.certain(wave.registers.read_dword(instruction.in[1], 0));
  if (!wave.kernel().options().assume || !is_open ||
      (may_arrive && !workgroup.lds_barriers.empty()))
    wave.give_up_for(part.missing, "the descriptor");
  if (may_arrive) workgroup.unknown_arrival = wave.site().line;
  wave.launch().log.add(
      Remark::Level::assumption, "descriptor", wave.site().line,
      "this copy may touch any byte of LDS, and is timed as one of a single word");
  ShapeTable& shapes = wave.kernel().footprints().shapes();
  start_copy(wave, instruction, operation,
             {is_load, shapes.unlocated(wave.target().lds, 4, part.missing),
              shapes.unlocated(SpaceId::global, 4, part.missing | part.global_unknown)});
}

}  // namespace

std::optional<simt::GlobalReach> tensor_reach(Wave& wave, const Instruction& instruction) try {
  const PartDescriptor part = read_descriptor(wave, instruction);
  if ((part.missing | part.global_unknown) != 0 || part.descriptor.count() != 1)
    return std::nullopt;
  const Copy copy =
      tensor_copy(wave, part, instruction.opcode->memory.verb == MemoryForm::Verb::load);
  std::uint64_t digest = explore::mix(explore::mix(copy.shuffle, copy.lds.base),
                                      copy.lds.empty() ? 0 : copy.lds.shape->id + 1);
  digest =
      explore::mix(digest, part.descriptor.arrives() ? part.descriptor.barrier_address() + 1 : 0);
  return simt::GlobalReach{copy.global, explore::mix(digest, copy.multicast_mask), copy.is_load};
} catch (const TextError&) {
  return std::nullopt;  // the workgroup that has such a tile is told so when it runs alone
}

void run_tensor(Wave& wave, const Instruction& instruction) {
  const OperationId operation = available(wave, wave.target().tensor);
  if (wave.certain(wave.registers.read_dword(instruction.in[0], 0), 3) == 0) {
    start_copy(wave, instruction, operation, {});
    return;
  }
  const PartDescriptor part = read_descriptor(wave, instruction);
  const bool is_load = instruction.opcode->memory.verb == MemoryForm::Verb::load;
  if (part.missing != 0) return copy_unknown_tile(wave, instruction, operation, is_load, part);
  if (part.descriptor.count() != 1) throw GiveUp{"a descriptor's count must be 0 or 1"};
  Copy copy = tensor_copy(wave, part, is_load);
  confine_to_lds(wave, copy.lds);
  start_copy(wave, instruction, operation, copy);
  if (copy.is_located() && copy.shuffle == 0 && copy.lds.bytes() == copy.global.bytes()) {
    const auto memories = memories_of(wave, copy);
    memories.second.copy(memories.first, copy.source(), copy.destination());
  }

  if (!part.descriptor.arrives()) return;
  const Address barrier = part.descriptor.barrier_address();
  wave.emit(Transfer{
      .operation = operation,
      .extends = true,
      .atomicity = Transfer::Atomicity::atomic,
      .source = wave.kernel().footprints().shapes().contiguous(wave.target().lds, barrier, 8)});
  arrive_at_lds_barrier(wave, barrier, 1, operation);
}

}  // namespace inflight::amdgpu
