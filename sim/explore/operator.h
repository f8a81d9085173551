#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace inflight::explore {
enum class Operator : std::uint8_t {
  constant,
  add,
  multiply,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  float_equal,  ///< The last that commutes. It and `float_less` take 32 bits.
  float_less,
  subtract,
  shift_left,
  shift_right,
  shift_right_signed,
  divide,
  divide_signed,
  below,
  less,
  sign_extend,  ///< From the number of bits that its second operand gives.
  select,
  call,  ///< Of a function that has no formula, on operands that owe nothing to data.
};

[[gnu::always_inline]] inline std::uint64_t compute(Operator op, std::uint64_t a, std::uint64_t b,
                                                    std::uint64_t c = 0) {
  using enum Operator;
  const auto real = [](std::uint64_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  };
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  switch (op) {
    case constant: return a | b << 32;
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return a * b;
    case bit_and: return a & b;
    case bit_or: return a | b;
    case bit_xor: return a ^ b;
    case equal: return a == b ? 1 : 0;
    case below: return a < b ? 1 : 0;
    case less: return signed_a < signed_b ? 1 : 0;
    case float_equal: return real(a) == real(b) ? 1 : 0;
    case float_less: return real(a) < real(b) ? 1 : 0;
    case shift_left: return b < 64 ? a << b : 0;
    case shift_right: return b < 64 ? a >> b : 0;
    case shift_right_signed: return signed_a >> std::min<std::uint64_t>(b, 63);
    // Division by zero gives what SMT-LIB says.
    case divide: return b == 0 ? UINT64_MAX : a / b;
    case divide_signed:
      if (b == 0) return signed_a < 0 ? 1 : UINT64_MAX;
      return signed_b == -1 ? 0 - a : signed_a / signed_b;
    case sign_extend: return static_cast<std::int64_t>(a << (64 - b)) >> (64 - b);
    case select: return a != 0 ? b : c;
    case call: break;
  }
  return 0;
}

}  // namespace inflight::explore
