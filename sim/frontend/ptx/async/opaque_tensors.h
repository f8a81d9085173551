#pragma once

#include <map>
#include <optional>

#include "state/unshaped_array.h"

namespace inflight::ptx {

/// The tensors behind maps that the host made, whose strides are not known. Each is a buffer of its
/// own.
class OpaqueTensors {
 public:
  /// Where the tensor of the map that this parameter is, or points at, starts.
  static Address base_of(std::size_t parameter) { return region_base(kFirstRegion + parameter); }
  static std::optional<std::size_t> parameter_of(std::uint64_t region) {
    return region >= kFirstRegion && region < 2 * kFirstRegion
               ? std::optional(region - kFirstRegion)
               : std::nullopt;
  }

  state::UnshapedArray& operator[](std::size_t parameter) { return tensors_[parameter]; }

 private:
  static constexpr std::uint64_t kFirstRegion = 1 << 15;

  std::map<std::size_t, state::UnshapedArray> tensors_;
};

}  // namespace inflight::ptx
