#pragma once

#include <array>
#include <memory>
#include <vector>

#include "frontend/simt/values.h"

namespace inflight::simt {

/// The bytes that each lane of one instruction touches in one space.
struct LaneAccess {
  SpaceId space = SpaceId::global;
  std::uint32_t size = 0;
  LaneMask active = 0;
  /// Lanes that a bounds check has shortened to `short_size`.
  LaneMask shortened = 0;
  /// Nonzero if the addresses are not known.
  InputSet unknown = 0;
  /// With that: the addresses are right, but some lanes may touch less, or nothing.
  bool is_upper_bound = false;
  /// Or else, if it is known, an address in the global buffer that they lie in.
  Address buffer = 0;
  std::array<Address, kMaxLanes> address;
  std::array<std::uint8_t, kMaxLanes> short_size;

  std::uint32_t size_of(unsigned lane) const {
    return has_lane(shortened, lane) ? short_size[lane] : size;
  }
  /// Keeps only the first `bytes` of a lane, and drops it if that is none.
  void limit(unsigned lane, std::int64_t bytes);
  bool is_uniform() const;
};

/// Calls `visit(address, lanes)` once for each distinct address.
template <typename Visit>
void for_each_address(const LaneAccess& access, const Visit& visit) {
  for (LaneMask left = access.active; left != 0;) {
    const Address address = access.address[first_lane(left)];
    LaneMask same = 0;
    for_each_lane(
        left, [&](unsigned lane) { same |= LaneMask{access.address[lane] == address} << lane; });
    left &= ~same;
    visit(address, same);
  }
}

/// Turns lane addresses into footprints. It remembers recent patterns, so that an access that
/// only moves costs no sorting.
class FootprintMaker {
 public:
  FootprintMaker() : patterns_(kPatternsKept) {}

  ShapeTable& shapes() { return shapes_; }
  Footprint of(const LaneAccess& access);
  /// The union of two accesses to one space, without the cache.
  Footprint of(const LaneAccess& first, const LaneAccess& second);

 private:
  static constexpr std::size_t kPatternsKept = 256;
  struct Pattern {
    LaneMask active = 0;
    std::uint32_t size = 0;
    std::vector<Address> offsets;  // from the first active lane
    const Shape* shape = nullptr;
    Address base_offset = 0;
  };

  void add_ranges(const LaneAccess& access);

  ShapeTable shapes_;
  std::vector<Pattern> patterns_;
  std::vector<ByteRange> ranges_;
};

/// Whether a located footprint has a byte in `range`.
bool touches(const Footprint& bytes, ByteRange range);

/// Equal for two accesses that differ only by a shift of all their addresses.
std::size_t layout_digest(const LaneAccess& access);

/// Contents::shuffle for a copy in which each lane moves its own bytes.
std::uint64_t shuffle_digest(const LaneAccess& from, const LaneAccess& to);

/// Collects what a store writes, in the order that Contents::bytes wants.
class StoredBytes {
 public:
  explicit StoredBytes(const Footprint& footprint);

  /// The bytes must lie in one run of the footprint.
  void put(Address address, unsigned size, std::uint32_t value);
  /// Null unless every byte of the footprint could have been put.
  std::shared_ptr<const std::vector<std::uint8_t>> take() { return std::move(bytes_); }

 private:
  Footprint footprint_;
  std::vector<std::uint64_t> bytes_before_run_;
  std::shared_ptr<std::vector<std::uint8_t>> bytes_;
};

}  // namespace inflight::simt
