#include "op/footprint.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace inflight {

std::vector<ByteRange> shared_bytes(const Footprint& a, const Footprint& b, std::size_t limit) {
  std::vector<ByteRange> shared;
  if (a.empty() || b.empty() || a.end() <= b.base || b.end() <= a.base) return shared;
  auto left = a.shape->runs.begin();
  auto right = b.shape->runs.begin();
  while (left != a.shape->runs.end() && right != b.shape->runs.end() && shared.size() < limit) {
    const Address left_end = a.base + left->end;
    const Address right_end = b.base + right->end;
    const Address begin = std::max(a.base + left->begin, b.base + right->begin);
    const Address end = std::min(left_end, right_end);
    if (begin < end) shared.push_back({begin, end});
    ++(left_end < right_end ? left : right);
  }
  return shared;
}

Footprint ShapeTable::footprint(SpaceId space, std::vector<ByteRange>& ranges) {
  std::erase_if(ranges, [](const ByteRange& range) { return range.end <= range.begin; });
  if (ranges.empty()) return {.space = space};
  if (!std::ranges::is_sorted(ranges, {}, &ByteRange::begin)) {
    std::ranges::sort(ranges, {}, &ByteRange::begin);
  }
  const Address base = ranges.front().begin;
  std::size_t merged = 0;
  for (const ByteRange absolute : ranges) {
    const ByteRange run{absolute.begin - base, absolute.end - base};
    if (merged > 0 && run.begin <= ranges[merged - 1].end) {
      ranges[merged - 1].end = std::max(ranges[merged - 1].end, run.end);
    } else {
      ranges[merged++] = run;
    }
  }
  return {.shape = intern({ranges.data(), merged}), .base = base, .space = space};
}

Footprint ShapeTable::contiguous(SpaceId space, Address base, std::uint64_t bytes) {
  if (bytes == 0) return {.space = space};
  const ByteRange run{0, bytes};
  return {.shape = intern({&run, 1}), .base = base, .space = space};
}

Footprint ShapeTable::unlocated(SpaceId space, std::uint64_t bytes, InputSet unknown,
                                Address buffer) {
  Footprint footprint = contiguous(space, 0, bytes);
  footprint.unknown = unknown;
  if (space == SpaceId::global && region_of(buffer) <= UINT16_MAX)
    footprint.region = static_cast<std::uint16_t>(region_of(buffer));
  return footprint;
}

const Shape* ShapeTable::intern(std::span<const ByteRange> runs) {
  std::size_t hash = 0;
  std::uint64_t bytes = 0;
  for (const ByteRange& run : runs) {
    boost::hash_combine(hash, (run.begin << 20) + run.size());
    bytes += run.size();
  }
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    if (std::ranges::equal(entry->second->runs, runs)) return entry->second;
  }
  shapes_.push_back(
      {static_cast<std::uint32_t>(shapes_.size()), {runs.begin(), runs.end()}, bytes});
  by_hash_.emplace(hash, &shapes_.back());
  return &shapes_.back();
}

}  // namespace inflight
