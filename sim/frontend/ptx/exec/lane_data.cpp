#include "frontend/ptx/exec/lane_data.h"

#include "frontend/simt/flags.h"

namespace inflight::ptx {
namespace {

std::span<const Operand> elements_of(const Operand& operand) {
  return operand.is(Operand::Kind::list) ? std::span(operand.parts) : std::span(&operand, 1);
}

state::KnownMemory& memory_of(Warp& warp, const Reach& reach) {
  if (reach.space == Space::local) return warp.local;
  return reach.space == Space::shared ? warp.owner(reach.peer).shared.known
                                      : warp.launch().memory.known();
}

/// What data that is not known would depend on.
InputSet data_inputs(const Warp& warp, const Reach& reach) {
  if (reach.space == Space::shared)
    return warp.owner(reach.peer).shared.inputs | reach.access.unknown;
  if (reach.access.unknown != 0) return reach.access.unknown | simt::Inputs::kData;
  return warp.kernel().arguments().data_inputs(
      reach.access.address[simt::first_lane(reach.access.active)]);
}

/// A value is worth recording if it is known, or if an option other than --data would give it.
bool is_worth_storing(const Warp& warp, const Operand& source) {
  return std::ranges::any_of(elements_of(source), [&](const Operand& element) {
    Row spare;
    const Lanes value = warp.registers.read(element, 0, warp.lanes(), spare);
    return (value.known & warp.lanes()) != 0 || !warp.inputs().has_data(value.inputs);
  });
}

}  // namespace

void load_lanes(Warp& warp, const Operand& destination, const Reach& reach,
                const Footprint& bytes) {
  const Instruction& instruction = warp.instruction();
  const LaneMask lanes = reach.access.active;
  const state::KnownMemory& memory = memory_of(warp, reach);
  const InputSet otherwise = data_inputs(warp, reach);
  if (reach.access.unknown != 0 || !memory.may_hold(bytes.base, bytes.end())) {
    return warp.registers.forget(destination, lanes, otherwise);
  }
  simt::LanePiece piece{reach.access, 0, std::min(instruction.size, 4U)};
  for (const Operand& element : elements_of(destination)) {
    simt::LaneBuffer bits;
    Lanes value = simt::load_piece(memory, piece, instruction.is_signed, lanes, otherwise, bits);
    warp.registers.write(element, 0, lanes, value);
    for (unsigned word = 1; word < element.words; ++word) {
      if (4 * word < instruction.size) {
        value = simt::load_piece(memory, {reach.access, piece.offset + 4 * word}, false, lanes,
                                 otherwise, bits);
      } else {
        for (std::uint32_t& lane : bits) lane = instruction.is_signed ? -(lane >> 31) : 0;
      }
      warp.registers.write(element, word, lanes, value);
    }
    piece.offset += instruction.size;
  }
}

Contents store_lanes(Warp& warp, const Operand& source, const Reach& reach,
                     const Footprint& bytes) {
  const unsigned size = warp.instruction().size;
  if (reach.access.unknown != 0 || size > 8 || !is_worth_storing(warp, source)) {
    if (reach.space == Space::shared)
      warp.owner(reach.peer).shared.inputs |=
          warp.registers.inputs_of(source, warp.lanes()) & ~warp.inputs().kept_when_known();
    if (reach.space != Space::local) {
      forget_bytes(warp, bytes);
    } else if (bytes.unknown != 0) {
      warp.local = {};
    } else {
      warp.local.forget(bytes);
    }
    return {};
  }
  state::KnownMemory& memory = memory_of(warp, reach);
  simt::StoredBytes stored(bytes);
  unsigned offset = 0;
  for (const Operand& element : elements_of(source)) {
    for (unsigned word = 0; 4 * word < size; ++word, offset += std::min(size, 4U)) {
      Row spare;
      simt::store_piece(memory, {reach.access, offset, std::min(size, 4U)},
                        warp.registers.read(element, word, warp.lanes(), spare), warp.inputs(),
                        &stored);
    }
  }
  return {stored.take()};
}

void forget_bytes(Warp& warp, const Footprint& bytes) {
  if (bytes.space != SpaceId::global) return warp.owner(bytes.peer).shared.forget(bytes);
  if (bytes.is_bounded() || bytes.region != 0) warp.launch().memory.known().forget(bytes);
  if (bytes.is_bounded()) simt::lose_flags(warp, bytes);
}

}  // namespace inflight::ptx
