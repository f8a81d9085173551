#include "frontend/simt/lane_patterns.h"

#include <algorithm>

#include "frontend/simt/lane_access.h"

namespace inflight::simt {

Patterned LanePatterns::find(const std::uint32_t* values) {
  for (const LanePattern* const likely : {&kUniform, latest_}) {
    const Patterned value{likely, values[0] - likely->steps[0]};
    std::uint32_t misfit = 0;
    for (unsigned lane = 0; lane < lanes_; ++lane)
      misfit |= values[lane] ^ (value.base + likely->steps[lane]);
    if (misfit == 0 && !value.wraps()) return value;
  }
  const Patterned value = look_up(values);
  if (value.pattern != nullptr) latest_ = value.pattern;
  return value;
}

Patterned LanePatterns::look_up(const std::uint32_t* values) {
  const auto [lowest, highest] = std::ranges::minmax(std::span(values, lanes_));

  LanePattern wanted{highest - lowest};
  std::uint64_t hash = 0;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    wanted.steps[lane] = values[lane] - lowest;
    wanted.raised |= LaneMask{values[lane] != lowest} << lane;
    hash = std::rotl(hash, 7) + wanted.steps[lane];
  }
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    if (entry->second->steps == wanted.steps) return {entry->second, lowest};
  }
  if (patterns_.size() == kMaxPatterns) return {};
  by_hash_.emplace(hash, &patterns_.emplace_back(wanted));
  return {&patterns_.back(), lowest};
}

Patterned LanePatterns::spread(LaneMask mask) {
  LaneBuffer bits;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) bits[lane] = mask >> lane & 1;
  return find(bits.data());
}

Patterned LanePatterns::add(const LanePattern& a, const LanePattern& b, std::uint32_t factor) {
  if (a.span + std::uint64_t{b.span} * factor > UINT32_MAX) return {};
  LaneBuffer sums;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane)
    sums[lane] = a.steps[lane] + b.steps[lane] * factor;
  return find(sums.data());
}

const Shape* LanePatterns::lay_out(const LanePattern& pattern, std::uint32_t size,
                                   std::uint32_t distance, ShapeTable& shapes) const {
  std::vector<ByteRange> ranges;
  for (const Address step : std::span(pattern.steps).first(lanes_)) {
    ranges.push_back({step, step + size});
    ranges.push_back({step + distance, step + distance + size});
  }
  return shapes.footprint(SpaceId::global, ranges).shape;
}

std::uint64_t LanePatterns::digest(const LanePattern& from, const LanePattern& to,
                                   std::uint32_t size) const {
  const auto access_of = [&](const LanePattern& pattern) {
    LaneAccess access{.size = size, .active = low_bits(lanes_)};
    std::ranges::copy(pattern.steps, access.address.begin());
    return access;
  };
  return shuffle_digest(access_of(from), access_of(to));
}

}  // namespace inflight::simt
