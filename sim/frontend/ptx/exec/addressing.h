#pragma once

#include "frontend/ptx/exec/warp.h"

namespace inflight::ptx {

/// What the lanes of one instruction touch, once a generic address has been told apart.
struct Reach {
  Space space = Space::global;
  simt::LaneAccess access;
  /// The other workgroup whose shared memory it is.
  std::optional<WorkgroupIndex> peer;
};

/// `size` bytes for each of `lanes`, at an address operand. Of lanes that reach into several
/// workgroups, it has those that go where the first does.
Reach reach_of(const Warp& warp, const Operand& address, Space space, std::uint32_t size,
               LaneMask lanes);
Footprint footprint_of(const Warp& warp, const Reach& reach);
/// The fourth operand of a `cp.async`, if it has that, gives the bytes to read or, as a predicate,
/// says to read none. The rest of the destination is filled with zeros.
void shorten_source(const Warp& warp, const Instruction& instruction, simt::LaneAccess& source);

/// One lane's shared address, which must be known. It may be given as a generic one.
Address shared_address(const Warp& warp, const Operand& address, unsigned lane,
                       std::string_view what);
/// The other workgroup of the cluster that such an address lies in, if the instruction allows one.
std::optional<WorkgroupIndex> peer_at(const Warp& warp, const Operand& address, unsigned lane);
/// One lane's global address, if it is known.
Scalar global_address(const Warp& warp, const Operand& address, unsigned lane);
Footprint global_bytes(const Warp& warp, const Scalar& address, std::uint64_t size);
Footprint shared_bytes_at(const Warp& warp, Address address, std::uint64_t size,
                          std::optional<WorkgroupIndex> peer = {});
/// Gives up if the workgroup does not have these bytes of shared memory.
const Footprint& require_in_bounds(const Warp& warp, const Footprint& bytes);

}  // namespace inflight::ptx
