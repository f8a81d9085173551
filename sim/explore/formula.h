#pragma once

#include <concepts>

#include "explore/terms.h"

namespace inflight::explore {

// A formula is a generic lambda on 64-bit values. It runs on integers in a plain replay, and on
// Symbols when terms are wanted, so an instruction's meaning is written once.

/// A term, with the table in which to make more.
struct Symbol {
  Terms* terms = nullptr;
  Term term;
};

template <typename T>
concept Operand = std::integral<T> || std::same_as<T, Symbol>;

template <Operator kOperator, Operand A, Operand B, Operand C = int>
auto operate(A a, B b, C c = 0) {
  if constexpr (std::integral<A> && std::integral<B> && std::integral<C>) {
    return compute(kOperator, a, b, c);
  } else {
    Terms* terms = nullptr;
    const auto note = [&]<typename T>(const T& value) {
      if constexpr (!std::integral<T>) terms = value.terms;
    };
    note(a), note(b), note(c);
    const auto term_of = [&]<typename T>(const T& value) {
      if constexpr (std::integral<T>) {
        return terms->constant(value);
      } else {
        return value.term;
      }
    };
    return Symbol{terms, terms->make(kOperator, term_of(a), term_of(b), term_of(c))};
  }
}

Symbol operator+(Operand auto a, Operand auto b) { return operate<Operator::add>(a, b); }
Symbol operator-(Operand auto a, Operand auto b) { return operate<Operator::subtract>(a, b); }
Symbol operator*(Operand auto a, Operand auto b) { return operate<Operator::multiply>(a, b); }
Symbol operator&(Operand auto a, Operand auto b) { return operate<Operator::bit_and>(a, b); }
Symbol operator|(Operand auto a, Operand auto b) { return operate<Operator::bit_or>(a, b); }
Symbol operator^(Operand auto a, Operand auto b) { return operate<Operator::bit_xor>(a, b); }
Symbol operator<<(Operand auto a, Operand auto b) { return operate<Operator::shift_left>(a, b); }
Symbol operator>>(Operand auto a, Operand auto b) { return operate<Operator::shift_right>(a, b); }
inline Symbol operator~(Symbol a) { return a ^ UINT64_MAX; }

/// What C++ has no operator for on unsigned integers. A test gives 0 or 1.
namespace formula {

auto equal(auto a, auto b) { return operate<Operator::equal>(a, b); }
auto below(auto a, auto b) { return operate<Operator::below>(a, b); }
auto less(auto a, auto b) { return operate<Operator::less>(a, b); }
auto float_equal(auto a, auto b) { return operate<Operator::float_equal>(a, b); }
auto float_less(auto a, auto b) { return operate<Operator::float_less>(a, b); }
auto choose(auto condition, auto a, auto b) { return operate<Operator::select>(condition, a, b); }
auto shift_signed(auto a, auto count) { return operate<Operator::shift_right_signed>(a, count); }
auto sign_extend(auto a, auto bits) { return operate<Operator::sign_extend>(a, bits); }
auto divide(auto a, auto b) { return operate<Operator::divide>(a, b); }
auto divide_signed(auto a, auto b) { return operate<Operator::divide_signed>(a, b); }
auto least(auto a, auto b) { return choose(less(b, a), b, a); }
auto most(auto a, auto b) { return choose(less(a, b), b, a); }
/// Rounds towards minus infinity, as Python does.
auto divide_down(auto a, auto b) {
  const auto quotient = divide_signed(a, b);
  return quotient - ((equal(quotient * b, a) ^ 1) & less(a ^ b, 0));
}

/// The upper half of the product of two 64-bit values.
auto high_product(auto a, auto b) {
  const auto low = [](auto value) { return value & std::uint64_t{UINT32_MAX}; };
  const auto middle = (a >> 32) * low(b) + (low(a) * low(b) >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + ((low(a) * (b >> 32) + low(middle)) >> 32);
}
auto magnitude(auto a) { return choose(less(a, 0), 0 - a, a); }
/// `width` bits from bit `offset` on, of a value that has been extended to 64 bits by its type T.
template <typename T>
auto field(auto value, auto offset, auto width) {
  const auto above = 64 - least(width, 64);
  if constexpr (std::is_signed_v<T>) {
    return choose(
        width,
        shift_signed(operate<Operator::shift_left>(shift_signed(value, offset), above), above), 0);
  } else {
    return operate<Operator::shift_right>(
        operate<Operator::shift_left>(operate<Operator::shift_right>(value, offset), above), above);
  }
}

/// The order of two values of type T, each extended to 64 bits, or of the bits of two floats.
template <typename T>
auto precedes(auto a, auto b) {
  if constexpr (std::floating_point<T>) {
    return float_less(a, b);
  } else if constexpr (std::same_as<T, std::uint64_t>) {
    return below(a, b);
  } else {
    return less(a, b);
  }
}

template <typename T>
auto lower(auto a, auto b) {
  return choose(precedes<T>(b, a), b, a);
}
template <typename T>
auto higher(auto a, auto b) {
  return choose(precedes<T>(a, b), b, a);
}
template <typename T>
auto same(auto a, auto b) {
  if constexpr (std::floating_point<T>) {
    return float_equal(a, b);
  } else {
    return equal(a, b);
  }
}

}  // namespace formula

}  // namespace inflight::explore
