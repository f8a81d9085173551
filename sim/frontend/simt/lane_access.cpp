#include "frontend/simt/lane_access.h"
#include "explore/term.h"

#include <algorithm>

namespace inflight::simt {

void LaneAccess::limit(unsigned lane, std::int64_t bytes) {
  const LaneMask bit = LaneMask{1} << lane;
  if (bytes <= 0) {
    active &= ~bit;
  } else if (bytes < size_of(lane)) {
    shortened |= bit;
    short_size[lane] = static_cast<std::uint8_t>(bytes);
  }
}

bool LaneAccess::is_uniform() const {
  bool uniform = active != 0 && unknown == 0;
  for_each_lane(active, [&](unsigned lane) {
    uniform = uniform && address[lane] == address[first_lane(active)];
  });
  return uniform;
}

Footprint FootprintMaker::of(const LaneAccess& access) {
  if (access.active == 0 || access.unknown != 0 || access.shortened != 0)
    return of(access, {.size = 0});

  const Address origin = access.address[first_lane(access.active)];
  std::array<Address, kMaxLanes> offsets;
  std::size_t count = 0;
  if ((access.active & (access.active + 1)) == 0) {
    count = static_cast<std::size_t>(std::countr_one(access.active));
    for (std::size_t i = 0; i < count; ++i) offsets[i] = access.address[i] - origin;
  } else {
    for_each_lane(access.active,
                  [&](unsigned lane) { offsets[count++] = access.address[lane] - origin; });
  }
  const std::span used(offsets.data(), count);
  // Just below a null pointer, addresses wrap round, and then a pattern does not keep its shape.
  Address all_bits = 0;
  for (const Address offset : used) all_bits |= origin + offset;
  if (all_bits >> 63 != 0) return of(access, {.size = 0});

  // Address patterns are built from the bits of the lane number, so a few lanes tell them apart.
  std::uint64_t hash = access.size + access.active + used.back();
  for (std::size_t i = 1; i < count; i *= 2) hash = hash * 0x9e3779b97f4a7c15 + used[i];
  Pattern& pattern = patterns_[(hash * 0x9e3779b97f4a7c15 >> 40) % kPatternsKept];
  if (pattern.active != access.active || pattern.size != access.size ||
      !std::equal(used.data(), used.data() + count, pattern.offsets.data())) {
    const Footprint footprint = of(access, {.size = 0});
    pattern = {access.active,
               access.size,
               {used.begin(), used.end()},
               footprint.shape,
               footprint.base - origin};
  }
  return {.shape = pattern.shape, .base = origin + pattern.base_offset, .space = access.space};
}

Footprint FootprintMaker::of(const LaneAccess& first, const LaneAccess& second) {
  if (first.unknown != 0 && !first.is_upper_bound) {
    const auto lanes =
        static_cast<unsigned>(std::popcount(first.active) + std::popcount(second.active));
    return shapes_.unlocated(first.space, std::uint64_t{lanes} * first.size, first.unknown,
                             first.buffer);
  }
  ranges_.clear();
  add_ranges(first);
  add_ranges(second);
  Footprint bytes = shapes_.footprint(first.space, ranges_);
  bytes.unknown = first.unknown;
  bytes.is_upper_bound = first.is_upper_bound;
  return bytes;
}

void FootprintMaker::add_ranges(const LaneAccess& access) {
  for_each_lane(access.active, [&](unsigned lane) {
    ranges_.push_back({access.address[lane], access.address[lane] + access.size_of(lane)});
  });
}

bool touches(const Footprint& bytes, ByteRange range) {
  if (bytes.empty()) return false;
  const auto run = std::ranges::partition_point(
      bytes.shape->runs, [&](const ByteRange& r) { return bytes.base + r.end <= range.begin; });
  return run != bytes.shape->runs.end() && bytes.base + run->begin < range.end;
}

std::uint64_t shuffle_digest(const LaneAccess& from, const LaneAccess& to) {
  if (from.unknown != 0 || to.unknown != 0) return 0;
  const LaneMask lanes = from.active & to.active;
  if (lanes == 0) return 0;
  bool ascending = true;
  Address from_end = 0;
  Address to_end = 0;
  Address from_lowest = UINT64_MAX;
  Address to_lowest = UINT64_MAX;
  for_each_lane(lanes, [&](unsigned lane) {
    ascending = ascending && from.address[lane] >= from_end && to.address[lane] >= to_end;
    from_end = from.address[lane] + from.size;
    to_end = to.address[lane] + to.size;
    from_lowest = std::min(from_lowest, from.address[lane]);
    to_lowest = std::min(to_lowest, to.address[lane]);
  });
  std::uint64_t digest = 0;
  for_each_lane(ascending ? 0 : lanes, [&](unsigned lane) {
    digest += ((from.address[lane] - from_lowest + 1) * 0x9e3779b97f4a7c15 >> 20) *
              (to.address[lane] - to_lowest + 1);
  });
  return ascending ? 0 : digest >> 1 | 1;
}

StoredBytes::StoredBytes(const Footprint& footprint)
    : footprint_(footprint),
      bytes_(std::make_shared<std::vector<std::uint8_t>>(footprint.bytes())) {
  std::uint64_t bytes = 0;
  for (const ByteRange& run : footprint.shape->runs) {
    bytes_before_run_.push_back(bytes);
    bytes += run.size();
  }
}

void StoredBytes::put(Address address, unsigned size, std::uint32_t value) {
  const auto& runs = footprint_.shape->runs;
  const Address offset = address - footprint_.base;
  const auto run = std::ranges::upper_bound(runs, offset, {}, &ByteRange::end);
  if (!bytes_ || run == runs.end() || offset < run->begin || offset + size > run->end) {
    bytes_.reset();
    return;
  }
  const std::uint64_t rank = bytes_before_run_[run - runs.begin()] + (offset - run->begin);
  for (unsigned i = 0; i < size; ++i)
    (*bytes_)[rank + i] = static_cast<std::uint8_t>(value >> 8 * i);
}

std::size_t layout_digest(const LaneAccess& access) {
  // A sum of terms that do not wait for each other is several times quicker than a chain.
  static constexpr auto kWeights = [] {
    std::array<std::uint64_t, kMaxLanes> weights{};
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) weights[lane] = explore::mix(lane, 1) | 1;
    return weights;
  }();
  if (access.active == 0) return 0;
  const Address first = access.address[first_lane(access.active)];
  std::uint64_t digest = access.active;
  const auto add = [&](unsigned lane, std::uint32_t size) {
    digest += kWeights[lane] * ((access.address[lane] - first) << 8 | size);
  };
  if (access.shortened == 0 && (access.active & (access.active + 1)) == 0) {
    const auto lanes = static_cast<unsigned>(std::countr_one(access.active));
    for (unsigned lane = 0; lane < lanes; ++lane) add(lane, access.size);
  } else {
    for_each_lane(access.active, [&](unsigned lane) { add(lane, access.size_of(lane)); });
  }

  return digest;
}

}  // namespace inflight::simt
