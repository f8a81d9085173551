#include "frontend/ptx/async/opaque_tensors.h"

#include <algorithm>
#include <utility>

namespace inflight::ptx {

std::vector<ByteRange> OpaqueTensors::bytes_of(std::size_t parameter, std::span<const Span> box,
                                               std::uint64_t element_bytes) {
  std::vector<ByteRange> runs;
  std::map<Tile, std::uint64_t>& places = places_[parameter];
  // A box that is not aligned lies in two tiles along that axis; bit n picks the second for axis n.
  for (unsigned corner = 0; corner < 1U << box.size(); ++corner) {
    Tile tile{};
    std::vector<ByteRange> part = {{0, element_bytes}};
    std::uint64_t stride = element_bytes;
    for (std::size_t axis = 0; axis < box.size() && !part.empty(); ++axis) {
      const auto [first, side] = box[axis];
      const std::int64_t offset = (first % side + side) % side;
      const bool is_second = (corner >> axis & 1) != 0;
      tile[axis] = (first - offset) / side + (is_second ? 1 : 0);
      const auto begin = static_cast<std::uint64_t>(is_second ? 0 : offset);
      const auto end = static_cast<std::uint64_t>(is_second ? offset : side);
      if (tile[axis] < 0 || begin == end) {
        part.clear();
      } else if (part.front().size() == stride) {
        part = {{begin * stride, end * stride}};
      } else {
        for (const ByteRange& run : std::exchange(part, {})) {
          for (std::uint64_t i = begin; i < end; ++i)
            part.push_back({run.begin + i * stride, run.end + i * stride});
        }
      }
      stride *= static_cast<std::uint64_t>(side);
    }
    if (part.empty()) continue;
    const Address start =
        base_of(parameter) + places.try_emplace(tile, places.size()).first->second * stride;
    for (const ByteRange& run : part) runs.push_back({start + run.begin, start + run.end});
  }
  return runs;
}

}  // namespace inflight::ptx
