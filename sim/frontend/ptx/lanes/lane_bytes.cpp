#include "frontend/ptx/lanes/lane_bytes.h"

namespace inflight::ptx {

Footprint LaneBytes::of(simt::LaneMask some, simt::LaneMask others, ShapeTable& shapes) const {
  if (whole.empty() || whole.unknown != 0 || (some == lanes && others == 0)) return whole;
  std::vector<ByteRange> runs;
  simt::for_each_lane(some, [&](unsigned lane) {
    bool is_shared = false;
    simt::for_each_lane(others,
                        [&](unsigned other) { is_shared |= address[other] == address[lane]; });
    if (!is_shared) runs.push_back({address[lane], address[lane] + size});
  });
  // A copy's source may be shorter than its size.
  if (!runs.empty()) runs = shared_bytes(whole, shapes.footprint(whole.space, runs));
  Footprint part = shapes.footprint(whole.space, runs);
  part.peer = whole.peer;
  return part;
}

std::optional<unsigned> LaneBytes::trespasser(const LaneBytes& later) const {
  std::optional<unsigned> found;
  simt::for_each_lane(later.lanes, [&](unsigned lane) {
    const Address begin = later.address[lane];
    const Address end = begin + later.size;
    if (simt::has_lane(lanes, lane) && address[lane] <= begin && end <= address[lane] + size)
      return;
    simt::for_each_lane(lanes & ~(simt::LaneMask{1} << lane), [&](unsigned owner) {
      if (!found && address[owner] < end && begin < address[owner] + size) found = lane;
    });
  });
  return found;
}

}  // namespace inflight::ptx
