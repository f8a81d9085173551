#include "frontend/ptx/exec/addressing.h"

#include <fmt/core.h>

#include "text/strings.h"

namespace inflight::ptx {
namespace {

Space window_of(Address address) {
  if ((address & kWindowMask) == kSharedWindow) return Space::shared;
  return (address & kWindowMask) == kLocalWindow ? Space::local : Space::global;
}

/// Made-up values may serve as a pointer, but not as an offset.
bool is_made_up(const Warp& warp, InputSet inputs, Space space) {
  const simt::Inputs& all = warp.inputs();
  return all.has_placeholder(inputs) && (space == Space::shared || !all.is_one_pointer(inputs));
}

Address without_rank(const Warp& warp, Address shared) {
  const Address rank = shared >> kRankShift & UINT8_MAX;
  return shared & simt::low_bits(rank < warp.kernel().launch().cluster ? kRankShift : 32);
}

Space space_of_generic(const Warp& warp, const simt::LaneAccess& access) {
  if (access.unknown != 0)
    return warp.kernel().takes_shared_pointers() ? Space::shared : Space::global;
  const Space space = window_of(access.address[simt::first_lane(access.active)]);
  for_each_lane(access.active, [&](unsigned lane) {
    if (window_of(access.address[lane]) != space)
      throw GiveUp{"the lanes of this access reach different state spaces"};
  });
  return space;
}

}  // namespace

Reach reach_of(const Warp& warp, const Operand& address, Space space, std::uint32_t size,
               LaneMask lanes) {
  Reach reach;
  simt::LaneAccess& access = reach.access;
  access.size = size;
  access.active = lanes;
  std::array<Row, 2> spares;
  const Lanes low = warp.registers.read(address.parts[0], 0, lanes, spares[0]);
  const Lanes high = warp.registers.read(address.parts[0], 1, lanes, spares[1]);
  const InputSet inputs = low.inputs | high.inputs;
  if ((lanes & ~(low.known & high.known)) != 0 || is_made_up(warp, inputs, space)) {
    access.unknown = inputs != 0 ? inputs : simt::Inputs::kData;
  }
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    access.address[lane] =
        (Address{high.bits[lane]} << 32 | low.bits[lane]) + static_cast<Address>(address.value);
  }
  reach.space = space == Space::generic ? space_of_generic(warp, access) : space;
  if (reach.space == Space::shared && access.unknown == 0 && warp.kernel().launch().cluster > 1) {
    reach.peer = peer_at(warp, address, simt::first_lane(lanes));
    for_each_lane(lanes, [&](unsigned lane) {
      if (peer_at(warp, address, lane) != reach.peer) access.active &= ~(LaneMask{1} << lane);
    });
  }
  for (unsigned lane = 0;
       lane < kLanes && (reach.space == Space::shared || reach.space == Space::local); ++lane) {
    Address& at = access.address[lane];
    at = reach.space == Space::local ? simt::private_address(lane, at) : without_rank(warp, at);
  }
  if (reach.space == Space::shared) access.space = warp.target().shared;
  access.is_upper_bound = access.unknown == 0 && warp.doubt() != 0;
  access.unknown |= warp.doubt();
  return reach;
}

Footprint footprint_of(const Warp& warp, const Reach& reach) {
  Footprint bytes = warp.kernel().footprints().of(reach.access);
  bytes.peer = reach.peer;
  return reach.space == Space::shared ? require_in_bounds(warp, bytes) : bytes;
}

Address shared_address(const Warp& warp, const Operand& address, unsigned lane,
                       std::string_view what) {
  return without_rank(
      warp, warp.require(address.parts[0], lane, what) + static_cast<Address>(address.value));
}

std::optional<WorkgroupIndex> peer_at(const Warp& warp, const Operand& address, unsigned lane) {
  const Instruction& instruction = warp.instruction();
  const WorkgroupState& own = warp.workgroup();
  const bool may_leave =
      instruction.has.shared_cluster || !contains(instruction.site.mnemonic, ".shared");
  if (own.cluster->size() == 1 || !may_leave || !address.parts[0].is(Operand::Kind::reg))
    return std::nullopt;
  const Address rank =
      (warp.registers.read_lane(address.parts[0], lane).bits + address.value) >> kRankShift &
      UINT8_MAX;
  if (rank == own.rank() || rank >= own.cluster->size()) return std::nullopt;
  return (*own.cluster)[rank].index;
}

Scalar global_address(const Warp& warp, const Operand& address, unsigned lane) {
  const Scalar base = warp.registers.read_lane(address.parts[0], lane);
  if (base.is_known() && !is_made_up(warp, base.inputs, Space::global)) {
    return Scalar::of(base.bits + static_cast<Address>(address.value), base.inputs);
  }
  return Scalar::unknown(base.inputs != 0 ? base.inputs : simt::Inputs::kData);
}

Footprint global_bytes(const Warp& warp, const Scalar& address, std::uint64_t size) {
  ShapeTable& shapes = warp.kernel().footprints().shapes();
  return address.is_known() ? shapes.contiguous(SpaceId::global, address.bits, size)
                            : shapes.unlocated(SpaceId::global, size, address.inputs);
}

Footprint shared_bytes_at(const Warp& warp, Address address, std::uint64_t size,
                          std::optional<WorkgroupIndex> peer) {
  Footprint bytes =
      warp.kernel().footprints().shapes().contiguous(warp.target().shared, address, size);
  bytes.peer = peer;
  return require_in_bounds(warp, bytes);
}

const Footprint& require_in_bounds(const Warp& warp, const Footprint& bytes) {
  const Kernel& kernel = warp.kernel();
  if (bytes.empty() || bytes.unknown != 0 || bytes.end() <= kernel.shared_limit()) return bytes;
  const unsigned line = warp.instruction().line();
  if (kernel.layout().uses_dynamic_shared() && !kernel.options().shared_bytes) {
    throw GiveUp{fmt::format("give --shared BYTES: line {} uses dynamic shared memory", line)};
  }
  throw GiveUp{
      fmt::format("line {} reaches shared byte {}, and the workgroup has {}: the access is "
                  "out of bounds{}",
                  line, bytes.end() - 1, kernel.shared_limit(),
                  kernel.layout().uses_dynamic_shared() ? ", or --shared is too small" : "")};
}

void shorten_source(const Warp& warp, const Instruction& instruction, simt::LaneAccess& source) {
  if (!instruction.has.source_size) return;
  Row spare;
  const Lanes given = warp.registers.read(instruction[3], 0, warp.lanes(), spare);
  if ((warp.lanes() & ~given.known) != 0) {
    source.is_upper_bound = source.unknown == 0;
    source.unknown |= given.inputs | simt::Inputs::kData;
    return;
  }
  if (!instruction[3].is_predicate &&
      std::ranges::count(given.bits, given.bits + kLanes, source.size) == kLanes)
    return;
  for_each_lane(warp.lanes(), [&](unsigned lane) {
    if (!instruction[3].is_predicate) {
      if (given.bits[lane] < source.size) source.limit(lane, given.bits[lane]);
    } else if ((given.bits[lane] != 0) != instruction[3].negated) {
      source.limit(lane, 0);
    }
  });
}

}  // namespace inflight::ptx
