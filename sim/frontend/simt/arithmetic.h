#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "explore/formula.h"
#include "frontend/simt/lane_function.h"
#include "frontend/simt/vector_file.h"

/// Turns a lambda on plain integers or floats into an Arithmetic, so that each instruction's
/// meaning is written once, on one line.
namespace inflight::simt::arithmetic {

using u16 = std::uint16_t;
using i16 = std::int16_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using namespace explore::formula;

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
            for (std::size_t i = 0; i < VectorFile::kChunk; ++i) {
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

/// Gives a formula its sources extended to 64 bits by their types, and cuts its result to size.
template <typename Formula, typename Result, typename... Sources>
struct Typed {
  Result operator()(Sources... sources) const {
    return static_cast<Result>(Formula{}(extended(sources)...));
  }

  static explore::Term on_terms(explore::Terms& terms, const std::array<explore::Term, 3>& in) {
    const auto apply = [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return Formula{}(extended<Sources>(terms, in[kIndex])...).term;
    };
    const explore::Term result = apply(std::index_sequence_for<Sources...>());
    return terms.extract(sizeof(Result) < 4 ? extended<Result>(terms, result).term : result, 0,
                         sizeof(Result) == 8 ? 64 : 32);
  }

 private:
  template <typename T>
  static u64 extended(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      return to_bits(value);
    } else {
      return static_cast<u64>(value);
    }
  }
  template <typename T>
  static explore::Symbol extended(explore::Terms& terms, explore::Term term) {
    const explore::Symbol bits{&terms, terms.extract(term, 0, 8 * sizeof(T))};
    return std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) < 8
               ? sign_extend(bits, 8 * sizeof(T))
               : bits;
  }
};

/// For a formula, which is a generic lambda as explore/formula.h describes.
template <typename Result, typename... Sources, typename Formula>
Arithmetic exact(Formula /*formula*/) {
  Arithmetic arithmetic = of(Typed<Formula, Result, Sources...>());
  arithmetic.formula = Typed<Formula, Result, Sources...>::on_terms;
  return arithmetic;
}

inline Arithmetic low_from_low(Arithmetic arithmetic) {
  arithmetic.low_from_low = true;
  return arithmetic;
}

// Meanings that instruction sets share.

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

/// Calls `add(name, arithmetic)` for each ordering of two values of type T.
template <typename T, typename Add>
void for_each_ordering(const Add& add) {
  const auto test = []<typename Formula>(Formula formula) { return exact<bool, T, T>(formula); };
  add("lt", test([](auto a, auto b) { return precedes<T>(a, b); }));
  add("gt", test([](auto a, auto b) { return precedes<T>(b, a); }));
  add("eq", test([](auto a, auto b) { return same<T>(a, b); }));
  if constexpr (std::is_floating_point_v<T>) {
    add("le", test([](auto a, auto b) { return float_less(a, b) | float_equal(a, b); }));
    add("ge", test([](auto a, auto b) { return float_less(b, a) | float_equal(a, b); }));
    add("lg", test([](auto a, auto b) { return float_less(a, b) | float_less(b, a); }));
    add("o", test([](auto a, auto b) { return float_equal(a, a) & float_equal(b, b); }));
    add("nlt", test([](auto a, auto b) { return float_less(a, b) ^ 1; }));
    add("ngt", test([](auto a, auto b) { return float_less(b, a) ^ 1; }));
    add("neq", test([](auto a, auto b) { return float_equal(a, b) ^ 1; }));
    add("nle", test([](auto a, auto b) { return (float_less(a, b) | float_equal(a, b)) ^ 1; }));
    add("nge", test([](auto a, auto b) { return (float_less(b, a) | float_equal(a, b)) ^ 1; }));
    add("nlg", test([](auto a, auto b) { return (float_less(a, b) | float_less(b, a)) ^ 1; }));
    add("u", test([](auto a, auto b) { return (float_equal(a, a) & float_equal(b, b)) ^ 1; }));
  } else {
    add("le", test([](auto a, auto b) { return precedes<T>(b, a) ^ 1; }));
    add("ge", test([](auto a, auto b) { return precedes<T>(a, b) ^ 1; }));
    add("ne", test([](auto a, auto b) { return equal(a, b) ^ 1; }));
  }
}

/// Bit n of `table` is the result where the bits of a, b and c spell n.
auto look_up(unsigned table, auto a, auto b, auto c) {
  auto result = a & 0;
  for (unsigned row = 0; row < 8; ++row) {
    const auto literal = [&](auto value, unsigned bit) {
      return value ^ ((row & bit) != 0 ? 0 : UINT64_MAX);
    };
    if ((table >> row & 1) != 0) result = result | (literal(a, 4) & literal(b, 2) & literal(c, 1));
  }
  return result;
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

}  // namespace inflight::simt::arithmetic
