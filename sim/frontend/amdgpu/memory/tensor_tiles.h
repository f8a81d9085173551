#pragma once

#include <array>
#include <map>
#include <vector>

#include "op/footprint.h"

namespace inflight::amdgpu {

/// The four register groups of a tensor instruction. Bit numbers run across a whole group.
struct TensorDescriptor {
  /// The dwords at which each group starts, and at which the last ends.
  static constexpr std::array<unsigned, 5> kGroups = {0, 4, 12, 16, 20};

  std::uint64_t field(unsigned group, unsigned low_bit, unsigned bits) const {
    const unsigned first = kGroups[group] + low_bit / 32;
    const std::uint64_t next = first + 1 < dwords.size() ? dwords[first + 1] : 0;
    return (dwords[first] | next << 32) >> low_bit % 32 & ((std::uint64_t{1} << bits) - 1);
  }
  /// The bits of one dword that hold the tensor's extents.
  static std::uint32_t bounds_in(unsigned dword);
  /// Those, and the bits that only place the tile in global memory. Earlier dwords must be set.
  std::uint32_t global_side_in(unsigned dword) const;

  unsigned count() const { return field(0, 0, 2); }
  bool gathers() const { return field(0, 31, 1) != 0; }
  Address lds_address() const { return field(0, 32, 32); }
  Address global_address() const { return field(0, 64, 57); }
  std::uint64_t multicast_mask() const { return field(1, 0, 16); }
  bool iterates() const { return field(1, 19, 1) != 0; }
  /// In the first dword of group 1.
  static constexpr std::uint32_t kArrives = 1 << 18;
  bool arrives() const { return (dwords[kGroups[1]] & kArrives) != 0; }
  Address barrier_address() const { return field(1, 32, 16) << 3; }

  std::array<std::uint32_t, kGroups.back()> dwords{};
};

/// The bytes that tensor instructions move. A loop moves the same tile again and again, so each
/// is laid out once.
class TensorTiles {
 public:
  /// Each footprint is relative to the descriptor's address on its side.
  struct Tile {
    Footprint lds;
    Footprint global;
    std::uint64_t shuffle = 0;  ///< See Contents::shuffle.
  };

  /// Throws TextError for a tile in more pieces than a footprint can hold.
  const Tile& tile(const TensorDescriptor& descriptor, bool is_load, SpaceId lds,
                   ShapeTable& shapes);

 private:
  static constexpr std::size_t kMaxTilesKept = 4096;
  static constexpr std::size_t kDimensions = 5;

  /// All that a tile's shape depends on. Sizes and strides are in elements.
  struct Layout {
    bool is_load = false;
    std::uint64_t element_bytes = 0;
    std::array<std::uint64_t, kDimensions> size{};
    std::array<std::uint64_t, kDimensions> inside{};  // the part of `size` within the tensor
    std::array<std::uint64_t, kDimensions> stride{};
    std::uint64_t iterations = 1;
    std::uint64_t lds_increment = 0;
    std::uint64_t global_increment = 0;
    std::uint64_t pad_interval = 0;  // bytes; 0 for no padding
    std::uint64_t pad_bytes = 0;
    std::vector<std::int64_t> gathered_rows;  // negative if outside the tensor

    auto operator<=>(const Layout&) const = default;
  };

  static Layout layout_of(const TensorDescriptor& descriptor, bool is_load);
  static Tile lay_out(const Layout& layout, SpaceId lds, ShapeTable& shapes);

  std::map<Layout, Tile> tiles_;
};

}  // namespace inflight::amdgpu
