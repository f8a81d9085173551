#pragma once

#include <algorithm>
#include <array>

#include "frontend/ptx/target.h"
#include "frontend/simt/lane_access.h"

namespace inflight::ptx {

/// The bytes that each thread of a warp touched in one access.
struct LaneBytes {
  LaneBytes(const simt::LaneAccess& access, const Footprint& all)
      : whole(all), lanes(access.active), size(access.size) {
    std::copy_n(access.address.begin(), kLanes, address.begin());
  }
  /// One thread's, of any shape.
  LaneBytes(unsigned lane, const Footprint& all)
      : whole(all),
        lanes(simt::LaneMask{1} << lane),
        size(all.empty() ? 0 : static_cast<std::uint32_t>(all.shape->extent())) {
    address.fill(all.base);
  }

  /// The bytes of `some`, but for those that one of `others` touched as well.
  Footprint of(simt::LaneMask some, simt::LaneMask others, ShapeTable& shapes) const;
  /// A lane of `later` that touches bytes which another lane has here, and it does not.
  std::optional<unsigned> trespasser(const LaneBytes& later) const;
  bool may_meet(const Footprint& other) const {
    return !whole.empty() && !other.empty() && whole.space == other.space &&
           whole.peer == other.peer && (whole.unknown | other.unknown) == 0 &&
           whole.base < other.end() && other.base < whole.end();
  }

  Footprint whole;
  simt::LaneMask lanes;
  std::uint32_t size;
  std::array<Address, kLanes> address;
};

}  // namespace inflight::ptx
