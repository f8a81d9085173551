#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

#include "frontend/amdgpu/opcode.h"
#include "frontend/slice/vector_file.h"

/// Turns a lambda on plain integers or floats into an Arithmetic, so that each instruction's
/// meaning is written once, on one line.
namespace inflight::amdgpu::arithmetic {

using u16 = std::uint16_t;
using i16 = std::int16_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

template <typename T, typename Bits>
T from_bits(Bits bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 8, u64, u32>>(bits));
  } else {
    return static_cast<T>(bits);
  }
}

template <typename T>
auto to_bits(T value) {
  using Bits = std::conditional_t<sizeof(T) == 8, u64, u32>;
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Bits>(value);
  } else {
    return static_cast<Bits>(value);
  }
}

template <typename T>
T lane_of(const LaneSources& in, std::size_t source, unsigned lane) {
  if constexpr (sizeof(T) == 8) {
    return from_bits<T>(u64{in.high[source][lane]} << 32 | in.low[source][lane]);
  } else {
    return from_bits<T>(in.low[source][lane]);
  }
}

template <typename Function, typename Result, typename... Sources, std::size_t... kIndex>
Arithmetic make(Result (Function::*)(Sources...) const, std::index_sequence<kIndex...>) {
  return {
      .once = [](u64 a, u64 b, u64 c) -> u64 {
        const std::array<u64, 3> bits = {a, b, c};
        return to_bits(Function{}(from_bits<Sources>(bits[kIndex])...));
      },
      .chunk =
          [](const LaneSources& sources, unsigned first, u32* __restrict low,
             u32* __restrict high) {
            const LaneSources in = sources;
            for (std::size_t i = 0; i < slice::VectorFile::kChunk; ++i) {
              const auto result = to_bits(Function{}(lane_of<Sources>(in, kIndex, first + i)...));
              low[first + i] = static_cast<u32>(result);
              if constexpr (sizeof result == 8) high[first + i] = static_cast<u32>(result >> 32);
            }
          },
      .sources = sizeof...(Sources),
      .source_bytes = {sizeof(Sources)...},
      .result_bytes = sizeof(Result),
  };
}

template <typename Function, typename Result, typename... Sources>
Arithmetic make(Result (Function::*call)(Sources...) const) {
  return make(call, std::index_sequence_for<Sources...>());
}

template <typename Function>
Arithmetic of(Function /*function*/) {
  return make(&Function::operator());
}

template <typename Function>
Arithmetic low_from_low(Function function) {
  Arithmetic arithmetic = of(function);
  arithmetic.low_from_low = true;
  return arithmetic;
}

// Meanings that scalar and vector instructions share.

template <typename To, typename From>
To saturate(From value) {
  if constexpr (std::is_floating_point_v<From>) {
    if (std::isnan(value)) return 0;
  }
  if (value <= static_cast<From>(std::numeric_limits<To>::min()))
    return std::numeric_limits<To>::min();
  if (value >= static_cast<From>(std::numeric_limits<To>::max()))
    return std::numeric_limits<To>::max();
  return static_cast<To>(value);
}

template <typename T>
T extract(T value, u32 offset, u32 width) {
  constexpr u32 kBits = 8 * sizeof(T);
  offset %= kBits;
  if (width == 0) return 0;
  if (offset + width >= kBits) return value >> offset;
  return static_cast<T>(static_cast<std::make_unsigned_t<T>>(value) << (kBits - offset - width)) >>
         (kBits - width);
}

template <typename T>
T reverse_bits(T value) {
  T reversed = 0;
  for (std::size_t i = 0; i < 8 * sizeof(T); ++i, value >>= 1)
    reversed = reversed << 1 | (value & 1);
  return reversed;
}

template <typename T>
i32 leading_zeros(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}
template <typename T>
i32 trailing_zeros(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}
template <typename T>
i32 leading_sign_bits(T value) {
  return leading_zeros(to_bits(value < 0 ? ~value : value));
}

/// A 32-bit result with its carry, or another flag, in bit 32.
inline u64 with_flag(u32 value, bool flag) { return u64{flag} << 32 | value; }
inline u64 add_with_carry(u32 a, u32 b, u32 carry) { return u64{a} + b + (carry & 1); }
inline u64 subtract_with_borrow(u32 a, u32 b, u32 borrow) {
  return (u64{a} - b - (borrow & 1)) & slice::low_bits(33);
}

/// Calls `add(name, arithmetic)` for each ordering of two values of type T.
template <typename T, typename Add>
void for_each_ordering(const Add& add) {
  add("lt", of([](T a, T b) { return a < b; }));
  add("le", of([](T a, T b) { return a <= b; }));
  add("gt", of([](T a, T b) { return a > b; }));
  add("ge", of([](T a, T b) { return a >= b; }));
  add("eq", of([](T a, T b) { return a == b; }));
  if constexpr (std::is_floating_point_v<T>) {
    add("lg", of([](T a, T b) { return a < b || a > b; }));
    add("neq", of([](T a, T b) { return a != b; }));
    add("nlg", of([](T a, T b) { return !(a < b || a > b); }));
    add("nlt", of([](T a, T b) { return !(a < b); }));
    add("nle", of([](T a, T b) { return !(a <= b); }));
    add("ngt", of([](T a, T b) { return !(a > b); }));
    add("nge", of([](T a, T b) { return !(a >= b); }));
    add("o", of([](T a, T b) { return !std::isunordered(a, b); }));
    add("u", of([](T a, T b) { return std::isunordered(a, b); }));
  } else {
    add("ne", of([](T a, T b) { return a != b; }));
  }
}

}  // namespace inflight::amdgpu::arithmetic
