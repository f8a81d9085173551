#include "frontend/ptx/exec/functions.h"

#include <algorithm>
#include <map>

#include "frontend/simt/arithmetic.h"

namespace inflight::ptx {
namespace {

using namespace simt::arithmetic;
using simt::Arithmetic;
using Table = std::map<std::pair<std::string_view, std::string_view>, Arithmetic>;
template <typename T>
constexpr u32 kBits = 8 * sizeof(T);

template <typename T>
using Wide = std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, i64, u64>,
                                std::conditional_t<std::is_signed_v<T>, i32, u32>>;

template <typename T>
auto upper_half(auto a, auto b) {
  if constexpr (sizeof(T) < 8) {
    return a * b >> kBits<T>;
  } else if constexpr (std::is_signed_v<T>) {
    return high_product(a, b) - choose(less(a, 0), b, 0) - choose(less(b, 0), a, 0);
  } else {
    return high_product(a, b);
  }
}

/// The ISA leaves a division by zero to the machine; any value will do.
template <typename T>
auto quotient(auto a, auto b) {
  return std::is_signed_v<T> ? divide_signed(a, b) : divide(a, b);
}

u32 permute_bytes(u32 a, u32 b, u32 selectors) {
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i, selectors >>= 4) {
    const auto byte = static_cast<u32>((u64{b} << 32 | a) >> 8 * (selectors & 7) & 255);
    result |= ((selectors & 8) != 0 ? (byte >> 7) * 255 : byte) << 8 * i;
  }
  return result;
}

/// Functions for which signedness does not matter. Narrow types share those of 32 bits.
template <typename T>
void add_wrapping(Table& table, std::initializer_list<std::string_view> types) {
  const auto add = [&](std::string_view name, const Arithmetic& function) {
    for (const std::string_view type : types) table[{name, type}] = function;
  };
  add("add", low_from_low(exact<T, T, T>([](auto a, auto b) { return a + b; })));
  add("sub", low_from_low(exact<T, T, T>([](auto a, auto b) { return a - b; })));
  add("neg", low_from_low(exact<T, T>([](auto a) { return 0 - a; })));
  add("mul.lo", low_from_low(exact<T, T, T>([](auto a, auto b) { return a * b; })));
  add("mad.lo", low_from_low(exact<T, T, T, T>([](auto a, auto b, auto c) { return a * b + c; })));
  add("and", low_from_low(exact<T, T, T>([](auto a, auto b) { return a & b; })));
  add("or", low_from_low(exact<T, T, T>([](auto a, auto b) { return a | b; })));
  add("xor", low_from_low(exact<T, T, T>([](auto a, auto b) { return a ^ b; })));
  add("not", low_from_low(exact<T, T>([](auto a) { return ~a; })));
  add("shl", low_from_low(exact<T, T, u32>([](auto a, auto count) {
        return choose(below(count, kBits<T>), a << (count & 63), 0);
      })));
  add("selp", exact<T, T, T, u32>([](auto a, auto b, auto first) { return choose(first, a, b); }));
  add("popc", of([](T a) -> i32 { return std::popcount(a); }));
  add("clz", of([](T a) -> i32 { return std::countl_zero(a); }));
  add("brev", of([](T a) -> T { return reverse_bits(a); }));
}

template <typename T>
void add_ordered(Table& table, std::initializer_list<std::string_view> types) {
  const auto add = [&](std::string_view name, const Arithmetic& function) {
    for (const std::string_view type : types) table[{name, type}] = function;
  };
  for_each_ordering<T>([&](std::string_view ordering, const Arithmetic& function) {
    // The orderings that a NaN satisfies end in "u".
    static constexpr std::pair<std::string_view, std::string_view> kNames[] = {
        {"lt", "setp.lt"},   {"le", "setp.le"},   {"gt", "setp.gt"},   {"ge", "setp.ge"},
        {"eq", "setp.eq"},   {"ne", "setp.ne"},   {"lg", "setp.ne"},   {"nge", "setp.ltu"},
        {"ngt", "setp.leu"}, {"nle", "setp.gtu"}, {"nlt", "setp.geu"}, {"nlg", "setp.equ"},
        {"neq", "setp.neu"}, {"o", "setp.num"},   {"u", "setp.nan"}};
    add(std::ranges::find_if(kNames, [&](const auto& row) { return row.first == ordering; })
            ->second,
        function);
  });
  if constexpr (std::is_integral_v<T>) {
    add("min", exact<T, T, T>([](auto a, auto b) { return lower<T>(a, b); }));
    add("max", exact<T, T, T>([](auto a, auto b) { return higher<T>(a, b); }));
    add("div", exact<T, T, T>([](auto a, auto b) { return quotient<T>(a, b); }));
    add("rem", exact<T, T, T>([](auto a, auto b) { return a - quotient<T>(a, b) * b; }));
    add("shr", exact<T, T, u32>([](auto a, auto count) {
          return std::is_signed_v<T> ? shift_signed(a, count)
                                     : choose(below(count, kBits<T>), a >> (count & 63), 0);
        }));
    add("mul.hi", exact<T, T, T>([](auto a, auto b) { return upper_half<T>(a, b); }));
    add("mad.hi",
        exact<T, T, T, T>([](auto a, auto b, auto c) { return upper_half<T>(a, b) + c; }));
  }
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    add("abs", exact<T, T>([](auto a) { return magnitude(a); }));
  }
  if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
    add("bfe", exact<T, T, u32, u32>([](auto a, auto offset, auto width) {
          return field<T>(a, offset & 255, width & 255);
        }));
    add("bfind", of([](T a) -> i32 {
          return static_cast<i32>(std::bit_width(to_bits<T>(a < T{} ? ~a : a))) - 1;
        }));
  }
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 4) {
    using W = Wide<T>;
    add("widen", low_from_low(exact<u64, T>([](auto a) { return a; })));
    add("mul.wide", exact<W, T, T>([](auto a, auto b) { return a * b; }));
    add("mad.wide", exact<W, T, T, W>([](auto a, auto b, auto c) { return a * b + c; }));
  }
}

void add_32_bit(Table& table) {
  const auto add = [&](std::string_view name, const Arithmetic& function) {
    table[{name, "b32"}] = function;
  };
  add("prmt", of([](u32 a, u32 b, u32 selectors) { return permute_bytes(a, b, selectors); }));
  add("shf.l.wrap", exact<u32, u32, u32, u32>(
                        [](auto a, auto b, auto n) { return (b << 32 | a) << (n & 31) >> 32; }));
  add("shf.r.wrap",
      exact<u32, u32, u32, u32>([](auto a, auto b, auto n) { return (b << 32 | a) >> (n & 31); }));
  add("shf.l.clamp", exact<u32, u32, u32, u32>([](auto a, auto b, auto n) {
        return (b << 32 | a) << least(n, 32) >> 32;
      }));
  add("shf.r.clamp", exact<u32, u32, u32, u32>(
                         [](auto a, auto b, auto n) { return (b << 32 | a) >> least(n, 32); }));
  table[{"bfind.shiftamt", "u32"}] = of([](u32 a) { return leading_zeros(a); });
  table[{"and", "pred"}] = table[{"and", "b32"}];
  table[{"or", "pred"}] = table[{"or", "b32"}];
  table[{"xor", "pred"}] = table[{"xor", "b32"}];
  table[{"not", "pred"}] = exact<bool, u32>([](auto a) { return equal(a, 0); });
  table[{"mov", "pred"}] = exact<bool, u32>([](auto a) { return equal(a, 0) ^ 1; });
}

/// Enough to follow a size that is computed through floats.
void add_floats(Table& table) {
  const auto add = [&](std::string_view name, const Arithmetic& function) {
    table[{name, "f32"}] = function;
  };
  add("add", of([](float a, float b) { return a + b; }));
  add("sub", of([](float a, float b) { return a - b; }));
  add("mul", of([](float a, float b) { return a * b; }));
  add("div", of([](float a, float b) { return a / b; }));
  add("fma", of([](float a, float b, float c) { return std::fma(a, b, c); }));
  add("rcp", of([](float a) { return 1 / a; }));
  add("neg", of([](float a) { return -a; }));
  add("abs", of([](float a) { return std::fabs(a); }));
  add("min", of([](float a, float b) { return std::fmin(a, b); }));
  add("max", of([](float a, float b) { return std::fmax(a, b); }));
  add_ordered<float>(table, {"f32"});
  table[{"selp", "f32"}] = table[{"selp", "b32"}];
  table[{"selp", "f64"}] = table[{"selp", "b64"}];
}

Table make_table() {
  Table table;
  add_wrapping<u32>(table, {"b16", "u16", "s16", "b32", "u32", "s32"});
  add_wrapping<u64>(table, {"b64", "u64", "s64"});
  add_ordered<u16>(table, {"b16", "u16"});
  add_ordered<i16>(table, {"s16"});
  add_ordered<u32>(table, {"b32", "u32"});
  add_ordered<i32>(table, {"s32"});
  add_ordered<u64>(table, {"b64", "u64"});
  add_ordered<i64>(table, {"s64"});
  add_32_bit(table);
  add_floats(table);
  return table;
}

}  // namespace

std::optional<Arithmetic> find_function(std::string_view name, std::string_view type) {
  static const Table kTable = make_table();
  const auto found = kTable.find({name, type});
  return found == kTable.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace inflight::ptx
