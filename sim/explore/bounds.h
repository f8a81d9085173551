#pragma once

#include <cstdint>
#include "explore/operator.h"

namespace inflight::explore {

/// What is sure of a 64-bit value: a signed interval, and some of its bits.
struct Bounds {
  std::int64_t least = INT64_MIN;
  std::int64_t most = INT64_MAX;
  std::uint64_t zeros = 0;
  std::uint64_t ones = 0;

  static Bounds exactly(std::uint64_t value) {
    return {static_cast<std::int64_t>(value), static_cast<std::int64_t>(value), ~value, value};
  }
  /// Every `step`th value from `least` on.
  static Bounds stepping(std::int64_t least, std::int64_t most, std::uint64_t step);
  static Bounds of_width(unsigned bits);

  bool is_exact() const { return least == most; }
  bool is_zero() const { return least == 0 && most == 0; }
  bool allows(std::uint64_t value) const {
    const auto number = static_cast<std::int64_t>(value);
    return least <= number && number <= most && (value & zeros) == 0 && (~value & ones) == 0;
  }
};

/// Bounds that allow every result of an operator on operands within theirs.
Bounds bounds_of(Operator op, const Bounds& a, const Bounds& b, const Bounds& c);

}  // namespace inflight::explore
