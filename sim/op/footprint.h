#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "op/ids.h"

namespace inflight {

/// The bytes from `begin` up to, but not including, `end`.
struct ByteRange {
  Address begin = 0;
  Address end = 0;

  std::uint64_t size() const { return end - begin; }
  bool operator==(const ByteRange&) const = default;
};

/// A set of bytes relative to its first. Loops touch a few shapes at many addresses, so whatever
/// is derived from a shape can be cached by its id.
struct Shape {
  std::uint32_t id = 0;         ///< Dense, from 0.
  std::vector<ByteRange> runs;  ///< Ascending and apart; the first begins at 0.
  std::uint64_t bytes = 0;

  std::uint64_t extent() const { return runs.back().end; }
};

/// A set of the inputs that a value depends on; Program::remedy puts it in words.
using InputSet = std::uint64_t;

/// The bytes that an operation touches in one space.
struct Footprint {
  const Shape* shape = nullptr;  ///< Null if it touches nothing.
  Address base = 0;
  /// Nonzero if the address is not known: the inputs it depends on. The shape then gives the size.
  InputSet unknown = 0;
  SpaceId space = SpaceId::global;
  /// For one that is not known: the shape and base are right, but it may touch only some of them.
  bool is_upper_bound = false;
  /// Or else, if not 0, the global region in which it lies.
  std::uint16_t region = 0;
  /// The workgroup whose scratchpad this is, if not the issuer's.
  std::optional<WorkgroupIndex> peer = std::nullopt;

  bool empty() const { return shape == nullptr; }
  /// It touches no bytes but those of its shape and base.
  bool is_bounded() const { return unknown == 0 || is_upper_bound; }
  std::uint64_t bytes() const { return empty() ? 0 : shape->bytes; }
  Address end() const { return base + shape->extent(); }
  bool operator==(const Footprint&) const = default;
};

/// The runs of bytes that two footprints of one space share, up to `limit` of them.
std::vector<ByteRange> shared_bytes(const Footprint& a, const Footprint& b,
                                    std::size_t limit = SIZE_MAX);

/// Owns shapes, and keeps one of each.
class ShapeTable {
 public:
  /// The most separate runs that a front end may put in one footprint.
  static constexpr std::size_t kMaxRuns = std::size_t{1} << 20;

  /// The union of `ranges`, which may come in any order. They are used as scratch space.
  Footprint footprint(SpaceId space, std::vector<ByteRange>& ranges);
  Footprint contiguous(SpaceId space, Address base, std::uint64_t bytes);
  /// `buffer` is any address in the global buffer that it touches, if that much is known.
  Footprint unlocated(SpaceId space, std::uint64_t bytes, InputSet unknown, Address buffer = 0);

 private:
  const Shape* intern(std::span<const ByteRange> runs);

  std::deque<Shape> shapes_;
  std::unordered_multimap<std::size_t, const Shape*> by_hash_;
};

/// Each global buffer starts a region of its own, so an address says whose it is.
constexpr unsigned kRegionBits = 38;
constexpr std::uint64_t region_of(Address address) { return address >> kRegionBits; }
constexpr Address region_base(std::uint64_t region) { return region << kRegionBits; }

}  // namespace inflight
