#include "explore/bounds.h"

#include <optional>

namespace inflight::explore {
namespace {

using enum Operator;

std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? UINT64_MAX : (std::uint64_t{1} << count) - 1;
}
std::uint64_t known(const Bounds& a) { return a.zeros | a.ones; }
bool has_one_sign(const Bounds& a) { return (a.least < 0) == (a.most < 0); }

/// Lets the interval and the bits tell one another what they can.
Bounds tightened(Bounds a) {
  if (known(a) >> 63 != 0) {
    a.least = std::max(a.least, static_cast<std::int64_t>(a.ones));
    a.most = std::min(a.most, static_cast<std::int64_t>(~a.zeros));
  }
  const std::uint64_t shared = ~low_bits(std::bit_width<std::uint64_t>(a.least ^ a.most));
  a.zeros |= ~a.least & shared;
  a.ones |= a.least & shared;
  return a;
}

/// For a result that rises with `a`.
Bounds rising(Operator op, const Bounds& a, std::uint64_t b) {
  return {static_cast<std::int64_t>(compute(op, a.least, b)),
          static_cast<std::int64_t>(compute(op, a.most, b))};
}

Bounds with_bits(Bounds interval, std::uint64_t zeros, std::uint64_t ones) {
  interval.zeros = zeros;
  interval.ones = ones;
  return interval;
}

Bounds arithmetic(Operator op, const Bounds& a, const Bounds& b) {
  const std::uint64_t low = low_bits(std::countr_one(known(a) & known(b)));
  const std::uint64_t bits = compute(op, a.ones, b.ones);
  Bounds result{INT64_MAX, INT64_MIN, ~bits & low, bits & low};
  if (op == multiply) result.zeros |= low_bits(std::countr_one(a.zeros) + std::countr_one(b.zeros));
  for (const std::int64_t x : {a.least, a.most}) {
    for (const std::int64_t y : {b.least, b.most}) {
      std::int64_t corner = 0;
      if (op == add        ? __builtin_add_overflow(x, y, &corner)
          : op == subtract ? __builtin_sub_overflow(x, y, &corner)
                           : __builtin_mul_overflow(x, y, &corner))
        return with_bits({}, result.zeros, result.ones);
      result.least = std::min(result.least, corner);
      result.most = std::max(result.most, corner);
    }
  }
  return result;
}

Bounds bitwise(Operator op, const Bounds& a, const Bounds& b) {
  Bounds interval;
  const std::uint64_t touched = op == bit_and ? ~b.ones : b.ones;
  if (op != bit_and && (a.zeros | b.zeros) == UINT64_MAX) {
    interval = arithmetic(add, a, b);
  } else if (b.is_exact() && (touched & ~known(a)) == 0) {
    interval = arithmetic(add, a, Bounds::exactly(compute(op, a.ones, b.ones) - a.ones));
  }
  if (op == bit_and) return with_bits(interval, a.zeros | b.zeros, a.ones & b.ones);
  if (op == bit_or) return with_bits(interval, a.zeros & b.zeros, a.ones | b.ones);
  const std::uint64_t both = known(a) & known(b);
  return with_bits(interval, ~(a.ones ^ b.ones) & both, (a.ones ^ b.ones) & both);
}

/// Whether extending the sign from `bits` bits moves all of the interval alike.
bool is_in_one_window(const Bounds& a, std::uint64_t bits) {
  const auto window = [bits](std::int64_t value) { return ((value >> (bits - 1)) + 1) >> 1; };
  return bits > 1 && window(a.least) == window(a.most);
}

Bounds by_constant(Operator op, const Bounds& a, std::uint64_t b) {
  const auto moved = [&](std::uint64_t bits) { return compute(op, bits, b); };
  const auto with_moved_bits = [&](const Bounds& interval) {
    return with_bits(interval, ~moved(~a.zeros), moved(a.ones));
  };
  const auto rising_if = [&](bool rises) { return rises ? rising(op, a, b) : Bounds(); };
  switch (op) {
    case shift_left:
      return with_moved_bits(b < 63 ? arithmetic(multiply, a, Bounds::exactly(moved(1)))
                                    : Bounds());
    case shift_right: return with_moved_bits(rising_if(has_one_sign(a)));
    case shift_right_signed: return with_moved_bits(rising_if(true));
    case sign_extend: return with_moved_bits(rising_if(is_in_one_window(a, b)));
    case divide: return rising_if(a.least >= 0 && b != 0);
    default: return rising_if(static_cast<std::int64_t>(b) > 0);
  }
}

std::optional<bool> outcome_of(Operator op, const Bounds& a, const Bounds& b) {
  if (op == equal) {
    const bool differ =
        a.most < b.least || b.most < a.least || ((a.ones & b.zeros) | (a.zeros & b.ones)) != 0;
    return differ ? std::optional(false) : std::nullopt;
  }
  if (op == less || (op == below && has_one_sign(a) && has_one_sign(b))) {
    if (compute(op, a.most, b.least) != 0) return true;
    if (compute(op, a.least, b.most) == 0) return false;
  }
  return std::nullopt;
}

Bounds chosen(const Bounds& test, const Bounds& yes, const Bounds& no) {
  if (test.is_zero()) return no;
  if (!test.allows(0)) return yes;
  return {std::min(yes.least, no.least), std::max(yes.most, no.most), yes.zeros & no.zeros,
          yes.ones & no.ones};
}

}  // namespace

Bounds Bounds::stepping(std::int64_t least, std::int64_t most, std::uint64_t step) {
  const std::uint64_t low = low_bits(std::countr_zero(step));
  return tightened({least, most, ~least & low, least & low});
}

Bounds Bounds::of_width(unsigned bits) { return tightened({.zeros = ~low_bits(bits)}); }

Bounds bounds_of(Operator op, const Bounds& a, const Bounds& b, const Bounds& c) {
  if (op == select) return chosen(a, b, c);
  if (op != call && a.is_exact() && b.is_exact())
    return Bounds::exactly(compute(op, a.least, b.least));
  switch (op) {
    case add:
    case subtract:
    case multiply: return tightened(arithmetic(op, a, b));
    case bit_and:
    case bit_or:
    case bit_xor: return tightened(a.is_exact() ? bitwise(op, b, a) : bitwise(op, a, b));
    case equal:
    case below:
    case less:
    case float_equal:
    case float_less: {
      const std::optional<bool> outcome = outcome_of(op, a, b);
      return outcome ? Bounds::exactly(*outcome ? 1 : 0) : Bounds::of_width(1);
    }
    case constant:
    case call: return {};
    default: return b.is_exact() ? tightened(by_constant(op, a, b.least)) : Bounds();
  }
}

}  // namespace inflight::explore
