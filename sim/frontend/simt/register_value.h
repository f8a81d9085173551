#pragma once

#include <boost/container_hash/hash.hpp>
#include <memory>

#include "frontend/simt/lane_patterns.h"
#include "frontend/simt/values.h"

namespace inflight::simt {

/// All that a wave knows of one register, taken out of it.
struct RegisterValue {
  /// A vector register that follows no pattern. Bits that are not known are 0.
  struct SpeltOut {
    LaneBuffer bits{};
    LaneMask low_known = 0;
    LaneMask high_known = 0;
    LaneMask tainted = 0;

    bool operator==(const SpeltOut&) const = default;
  };

  /// A scalar register's bits, or the base of a pattern.
  std::uint32_t bits = 0;
  std::uint32_t known = 0;  ///< Of a scalar register.
  InputSet inputs = 0;
  const LanePattern* pattern = nullptr;
  std::shared_ptr<const SpeltOut> lanes = nullptr;

  bool operator==(const RegisterValue& other) const {
    return bits == other.bits && known == other.known && inputs == other.inputs &&
           pattern == other.pattern &&
           (lanes && other.lanes ? *lanes == *other.lanes : lanes == other.lanes);
  }
  friend std::size_t hash_value(const RegisterValue& value) {
    std::size_t hash = value.bits;
    boost::hash_combine(hash, value.pattern);
    if (value.lanes) boost::hash_combine(hash, value.lanes->bits);
    return hash;
  }
};

}  // namespace inflight::simt
