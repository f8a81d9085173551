#include "frontend/amdgpu/memory/addressing.h"

#include "frontend/amdgpu/address_map.h"

namespace inflight::amdgpu {
namespace {

using Family = MemoryForm::Family;
using simt::for_each_lane;
using simt::Inputs;

/// Gathers the operands of one address, and with them whether it is known.
class Terms {
 public:
  Terms(const Wave& wave, LaneMask active) : wave_(wave), active_(active) {}

  const std::uint32_t* lanes(const Operand& operand, unsigned dword, LaneBuffer& buffer) {
    const Lanes lanes = wave_.registers.read_lanes(operand, dword, buffer);
    add((active_ & ~lanes.known) == 0, lanes.inputs);
    return lanes.bits;
  }
  std::uint64_t scalar(const Scalar& value, std::uint64_t mask = ~std::uint64_t{0}) {
    add(value.is_known(mask), value.inputs);
    return value.bits & mask;
  }

  /// An access whose addresses are yet to be filled in.
  LaneAccess access(SpaceId space, std::uint32_t size) const {
    LaneAccess access;
    access.space = space;
    access.size = size;
    access.active = active_;
    const bool is_made_up = space != SpaceId::global && wave_.inputs().has_placeholder(inputs_);
    if (active_ != 0 && (!known_ || is_made_up))
      access.unknown = inputs_ != 0 ? inputs_ : Inputs::kData;
    return access;
  }
  void vet_pointer(LaneAccess& access) const {
    if (access.active == 0 || access.unknown != 0) return;
    access.unknown =
        doubt_about_pointer(wave_, access.address[simt::first_lane(access.active)], inputs_);
  }

 private:
  void add(bool known, InputSet inputs) {
    known_ = known_ && known;
    inputs_ |= inputs;
  }

  const Wave& wave_;
  LaneMask active_;
  bool known_ = true;
  InputSet inputs_ = 0;
};

/// For LaneAccess::buffer.
Address buffer_of(const Wave& wave, const Scalar& pointer) {
  return pointer.is_known() && doubt_about_pointer(wave, pointer.bits, pointer.inputs) == 0
             ? pointer.bits
             : 0;
}

std::uint32_t scale_of(const Instruction& instruction) {
  return instruction.modifiers.scale_offset ? instruction.opcode->memory.size : 1;
}

LaneAccess ds_access(const Wave& wave, const Instruction& instruction, std::int64_t offset) {
  const MemoryForm& form = instruction.opcode->memory;
  if (form.adds_lane) {
    Scalar base = wave.registers.scalar(sgpr::kM0);
    base.bits += offset;
    return lds_access_by_lane(wave, base, form.size, form.size);
  }
  return lds_access(wave, instruction.in[kAddress],
                    form.pair_stride == 0 ? offset : offset * form.pair_stride * form.size,
                    form.size,
                    form.transposes ? wave.registers.all_lanes() : wave.registers.exec());
}

LaneAccess pointer_access(const Wave& wave, const Instruction& instruction) {
  const MemoryForm& form = instruction.opcode->memory;
  const Operand& vector = instruction.in[kAddress];
  const bool has_base = instruction.in[kBase].is_present();
  Terms terms(wave, wave.registers.exec());
  LaneBuffer low_buffer;
  LaneBuffer high_buffer;
  const std::uint32_t* low = terms.lanes(vector, 0, low_buffer);
  const std::uint32_t* high = has_base ? nullptr : terms.lanes(vector, 1, high_buffer);
  const Scalar pointer = wave.registers.read(instruction.in[kBase]);
  const Address base = terms.scalar(pointer) + instruction.modifiers.offset;
  LaneAccess access = terms.access(SpaceId::global, form.size);
  if (has_base && form.family == Family::global) access.buffer = buffer_of(wave, pointer);
  const std::int64_t scale = scale_of(instruction);
  const std::int64_t offset_bits =
      wave.target().generation.has_signed_offsets ? -1 : std::int64_t{UINT32_MAX};
  const unsigned lanes = wave.registers.lanes();
  for (unsigned lane = 0; lane < lanes; ++lane) {
    access.address[lane] =
        base + (form.adds_lane ? Address{lane} * form.size
                : has_base     ? (static_cast<std::int32_t>(low[lane]) & offset_bits) * scale
                               : low[lane] | Address{high[lane]} << 32);
  }
  terms.vet_pointer(access);
  return access;
}

LaneAccess scratch_access(const Wave& wave, const Instruction& instruction) {
  Terms terms(wave, wave.registers.exec());
  LaneBuffer buffer;
  const std::uint32_t* offsets = terms.lanes(instruction.in[kAddress], 0, buffer);
  const Address base = terms.scalar(wave.registers.read(instruction.in[kBase]), UINT32_MAX) +
                       instruction.modifiers.offset;
  LaneAccess access = terms.access(wave.target().lds, instruction.opcode->memory.size);
  for_each_lane(access.active, [&](unsigned lane) {
    access.address[lane] =
        simt::private_address(lane, base + offsets[lane] * scale_of(instruction));
  });
  return access;
}

struct BufferResource {
  Address base = 0;
  std::int64_t records = 0;
  std::int64_t stride = 0;
  Address buffer = 0;  ///< As in LaneAccess.
  bool adds_lane = false;
};

BufferResource read_resource(const Wave& wave, const Operand& resource, Terms& terms) {
  const Scalar low = wave.registers.read(Operand::scalar(resource.reg, 2));
  const Scalar high = wave.registers.read(Operand::scalar(resource.reg + 2, 2));
  __extension__ using Bits = unsigned __int128;
  const Bits bits = Bits{terms.scalar(high)} << 64 | terms.scalar(low);
  const auto read = [&](BufferFormat::Field field) {
    return static_cast<std::int64_t>(bits >> field.first & simt::low_bits(field.width));
  };
  const BufferFormat& format = wave.target().generation.buffers;
  if (read(format.swizzle) != 0) terms.scalar(Scalar::unknown(Inputs::kData));
  constexpr std::array<std::int64_t, 4> kStrideScales = {1, 4, 8, 32};
  const std::uint64_t base_bits = simt::low_bits(format.base.width);
  const bool adds_lane = read(format.adds_lane) != 0;
  const std::int64_t stride =
      read(format.stride) | (adds_lane ? read(format.stride_top) << format.stride.width : 0);
  return {static_cast<Address>(read(format.base)), read(format.records),
          stride * kStrideScales[read(format.stride_scale)],
          buffer_of(wave, {low.bits & base_bits, low.known | ~base_bits, low.inputs}), adds_lane};
}

/// The check is made for each dword.
void check_bounds(LaneAccess& access, unsigned lane, std::int64_t room,
                  const BufferFormat& format) {
  if (room >= access.size) return;
  const std::int64_t step = std::min(access.size, 4U);
  access.limit(lane, (format.checks_whole_dwords ? room : room + step - 1) / step * step);
}

LaneAccess buffer_access(const Wave& wave, const Instruction& instruction, LaneMask active) {
  const Modifiers& modifiers = instruction.modifiers;
  const BufferFormat& format = wave.target().generation.buffers;
  Terms terms(wave, active);
  const BufferResource resource = read_resource(wave, instruction.in[kBase], terms);
  if (instruction.opcode->memory.is_typed) terms.scalar(Scalar::unknown(Inputs::kData));
  const auto scalar_offset = static_cast<std::int64_t>(
      terms.scalar(wave.registers.read(instruction.in[kScalarOffset]), UINT32_MAX));
  const Operand& vector = instruction.in[kAddress];
  LaneBuffer index_buffer;
  LaneBuffer offset_buffer;
  const std::uint32_t* indices = terms.lanes(modifiers.idxen ? vector : Operand{}, 0, index_buffer);
  const std::uint32_t* offsets =
      terms.lanes(modifiers.offen ? vector : Operand{}, modifiers.idxen ? 1 : 0, offset_buffer);

  LaneAccess access = terms.access(SpaceId::global, instruction.opcode->memory.size);
  access.buffer = resource.buffer;
  if (access.unknown != 0) return access;
  const bool counts_records = format.counts_records && modifiers.idxen && resource.stride != 0;
  for_each_lane(active, [&](unsigned lane) {
    const std::int64_t offset = offsets[lane] + modifiers.offset +
                                (indices[lane] + (resource.adds_lane ? lane : 0)) * resource.stride;
    access.address[lane] = resource.base + offset + scalar_offset;
    if (resource.adds_lane) return;  // such a buffer has no range check
    if (!counts_records) {
      check_bounds(access, lane,
                   resource.records - offset - (format.checks_whole_dwords ? scalar_offset : 0),
                   format);
    } else if (indices[lane] >= resource.records) {
      access.limit(lane, 0);
    }
  });
  terms.vet_pointer(access);
  return access;
}

LaneAccess scalar_access(const Wave& wave, const Instruction& instruction) {
  Terms terms(wave, 1);
  const Operand& offset = instruction.in[kScalarOffset];
  const Address address = terms.scalar(wave.registers.read(instruction.in[kBase])) +
                          instruction.modifiers.offset +
                          terms.scalar(wave.registers.read(offset)) *
                              (offset.is_register() ? scale_of(instruction) : 1);
  LaneAccess access = terms.access(SpaceId::global, instruction.opcode->memory.size);
  access.buffer = buffer_of(wave, wave.registers.read(instruction.in[kBase]));
  access.address[0] = address & ~Address{std::min(access.size, 4U) - 1};
  terms.vet_pointer(access);
  return access;
}

}  // namespace

LaneAccess access_of(const Wave& wave, const Instruction& instruction) {
  switch (instruction.opcode->memory.family) {
    case Family::ds: return ds_access(wave, instruction, instruction.modifiers.offset);
    case Family::scratch: return scratch_access(wave, instruction);
    case Family::buffer: return buffer_access(wave, instruction, wave.registers.exec());
    case Family::scalar_buffer: return buffer_access(wave, instruction, 1);
    case Family::scalar: return scalar_access(wave, instruction);
    default: return pointer_access(wave, instruction);
  }
}

LaneAccess second_ds_access(const Wave& wave, const Instruction& instruction) {
  return ds_access(wave, instruction, instruction.modifiers.offset1);
}

LaneAccess lds_access(const Wave& wave, const Operand& address, std::int64_t offset,
                      std::uint32_t size, LaneMask active) {
  Terms terms(wave, active);
  LaneBuffer buffer;
  const std::uint32_t* bases = terms.lanes(address, 0, buffer);
  LaneAccess access = terms.access(wave.target().lds, size);
  const unsigned lanes = wave.registers.lanes();
  for (unsigned lane = 0; lane < lanes; ++lane) {
    access.address[lane] = bases[lane] + static_cast<std::uint32_t>(offset);
  }
  return access;
}

LaneAccess lds_access_by_lane(const Wave& wave, const Scalar& base, std::uint32_t step,
                              std::uint32_t size) {
  Terms terms(wave, wave.registers.exec());
  const Address first = terms.scalar(base, UINT32_MAX);
  LaneAccess access = terms.access(wave.target().lds, size);
  for (unsigned lane = 0; lane < wave.registers.lanes(); ++lane) {
    access.address[lane] = first + Address{lane} * step;
  }
  return access;
}

FlatParts split_flat(const Wave& wave, const LaneAccess& flat) {
  FlatParts parts{flat, flat, flat};
  parts.lds.space = wave.target().lds;
  parts.scratch.active = 0;
  parts.scratch.unknown = 0;
  if (flat.unknown != 0) return parts;
  parts.lds.active = 0;
  for_each_lane(flat.active, [&](unsigned lane) {
    const Address aperture = flat.address[lane] & address_map::kApertureMask;
    parts.lds.active |= LaneMask{aperture == address_map::kSharedAperture} << lane;
    parts.lds.address[lane] = static_cast<std::uint32_t>(flat.address[lane]);
    parts.scratch.active |= LaneMask{aperture == address_map::kScratchAperture} << lane;
    parts.scratch.address[lane] = simt::private_address(lane, flat.address[lane]);
  });
  parts.global.active &= ~(parts.lds.active | parts.scratch.active);
  return parts;
}

InputSet doubt_about_pointer(const Wave& wave, Address address, InputSet inputs) {
  const Inputs& known = wave.inputs();
  const bool is_sound =
      !known.has_placeholder(inputs) ||
      (known.is_one_pointer(inputs) && region_of(address) >= address_map::kFirstPlaceholderRegion &&
       region_of(address) < address_map::kKernargRegion);
  return is_sound ? 0 : inputs;
}

}  // namespace inflight::amdgpu
