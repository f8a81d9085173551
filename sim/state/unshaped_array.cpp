#include "state/unshaped_array.h"

#include <algorithm>
#include <utility>

#include "text/numbers.h"

namespace inflight::state {

std::vector<ByteRange> UnshapedArray::bytes_of(Box box, unsigned element_bits) {
  if (std::ranges::any_of(box,
                          [](Span span) { return span.size < 1 || span.first + span.size < 1; }))
    return {};
  if (std::exchange(element_bits_, element_bits) == 0) {
    for (const Span span : box) sides_.push_back(span.size);
  }
  const auto first_tile = [&](std::size_t axis) {
    return std::max<std::int64_t>(box[axis].first, 0) / sides_[axis];
  };
  Coordinates tile;
  for (std::size_t axis = 0; axis < box.size(); ++axis) tile.push_back(first_tile(axis));

  std::vector<ByteRange> runs;
  for (std::size_t axis = 0; runs.empty() || axis < box.size();) {
    append_part(box, tile, runs);
    for (axis = 0; axis < box.size(); ++axis) {
      if (++tile[axis] * sides_[axis] < box[axis].first + box[axis].size) break;
      tile[axis] = first_tile(axis);
    }
  }
  return runs;
}

void UnshapedArray::append_part(Box box, const Coordinates& tile, std::vector<ByteRange>& runs) {
  std::vector<ByteRange> bits = {{0, element_bits_}};
  std::uint64_t stride = element_bits_;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const std::int64_t first = box[axis].first - tile[axis] * sides_[axis];
    const auto begin = static_cast<std::uint64_t>(std::max<std::int64_t>(first, 0));
    const auto end = static_cast<std::uint64_t>(std::min(first + box[axis].size, sides_[axis]));
    if (bits.front().size() == stride) {
      bits = {{begin * stride, end * stride}};
    } else {
      const std::vector<ByteRange> row = std::exchange(bits, {});
      for (std::uint64_t i = begin; i < end; ++i) {
        for (const ByteRange& run : row)
          bits.push_back({run.begin + i * stride, run.end + i * stride});
      }
    }
    stride *= static_cast<std::uint64_t>(sides_[axis]);
  }
  const Address start =
      places_.try_emplace(tile, places_.size()).first->second * divide_up(stride, 8);
  for (const ByteRange& run : bits)
    runs.push_back({start + run.begin / 8, start + divide_up(run.end, 8)});
}

}  // namespace inflight::state
