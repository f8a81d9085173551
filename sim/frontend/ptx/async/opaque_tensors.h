#pragma once

#include <map>
#include <optional>

#include "frontend/simt/arguments.h"
#include "state/unshaped_array.h"

namespace inflight::ptx {

/// The tensors behind maps that the host made, whose strides are not known. Each is a buffer of its
/// own.
class OpaqueTensors {
 public:
  /// Where a map lies: in a parameter, or behind one.
  using Map = simt::Arguments::Place;

  static constexpr std::uint64_t kMapBytes = 128;
  static constexpr std::uint64_t kMostOffset = 84 * kMapBytes;

  static Address base_of(const Map& map) {
    return region_base(kFirstRegion + map.offset / kMapBytes * kParameters + map.argument);
  }
  /// Its offset is rounded down to a whole map.
  static std::optional<Map> map_of(std::uint64_t region) {
    if (region < kFirstRegion || region >= 2 * kFirstRegion) return std::nullopt;
    return Map{(region - kFirstRegion) % kParameters,
               (region - kFirstRegion) / kParameters * kMapBytes};
  }

  state::UnshapedArray& operator[](const Map& map) { return tensors_[base_of(map)]; }

 private:
  static constexpr std::uint64_t kFirstRegion = 1 << 15;
  static constexpr std::uint64_t kParameters = simt::Arguments::kFirstPlaceholderRegion;

  std::map<Address, state::UnshapedArray> tensors_;
};

}  // namespace inflight::ptx
