#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "op/footprint.h"

namespace inflight::ptx {

/// Gives addresses to the tensors behind maps that the host made, whose strides are not known. Each
/// is a buffer of its own, laid out box by box, so two boxes share bytes if they share elements.
class OpaqueTensors {
 public:
  static constexpr std::size_t kMaxRank = 5;
  /// Along one axis, innermost first.
  struct Span {
    std::int64_t first = 0;
    std::int64_t side = 1;
  };

  /// Where the tensor of the map that this parameter is, or points at, starts.
  static Address base_of(std::size_t parameter) { return region_base(kFirstRegion + parameter); }
  static std::optional<std::size_t> parameter_of(std::uint64_t region) {
    return region >= kFirstRegion && region < 2 * kFirstRegion
               ? std::optional(region - kFirstRegion)
               : std::nullopt;
  }

  /// Of the elements whose coordinates are not negative.
  std::vector<ByteRange> bytes_of(std::size_t parameter, std::span<const Span> box,
                                  std::uint64_t element_bytes);

 private:
  static constexpr std::uint64_t kFirstRegion = 1 << 15;
  using Tile = std::array<std::int64_t, kMaxRank>;

  /// By parameter, the tiles in the order of their first use.
  std::map<std::size_t, std::map<Tile, std::uint64_t>> places_;
};

}  // namespace inflight::ptx
