#include <fmt/core.h>

#include "frontend/amdgpu/alu/arithmetic.h"
#include "frontend/amdgpu/alu/scalar_alu.h"

namespace inflight::amdgpu {
namespace scalar_alu {
namespace {

using namespace arithmetic;

class ScalarRows {
 public:
  explicit ScalarRows(OpcodeTable& table) : table_(table) {}

  /// The operands are a destination and the function's sources, unless `operands` says otherwise.
  void add(std::string_view names, unsigned variant, const Arithmetic& function,
           std::string_view operands = {}, unsigned implicit = 0) const {
    if ((variant & (kSccIsNonzero | kSccIsFlag)) != 0) implicit |= kWritesScc;
    if (operands.empty()) operands = std::string_view("dsss").substr(0, 1 + function.sources);
    table_.add(names, {run_arithmetic, operands, Unit::scalar, static_cast<std::uint8_t>(implicit),
                       simt::Role::quiet, Flow::next, variant, function});
  }
  void add(std::string_view names, Handler run, std::string_view operands, unsigned implicit = 0,
           unsigned variant = 0) const {
    table_.add(names, {run, operands, Unit::scalar, static_cast<std::uint8_t>(implicit),
                       simt::Role::quiet, Flow::next, variant});
  }

 private:
  OpcodeTable& table_;
};

auto signed_result(auto whole) {
  return with_flag(whole, equal(whole, sign_extend(whole, 32)) ^ 1);
}

template <unsigned kShift>
Arithmetic shift_and_add() {
  return exact<u64, u32, u32>([](auto a, auto b) {
    const auto sum = (a << kShift) + b;
    return with_flag(sum, below(kLowDword, sum));
  });
}

void add_scalar_sums(const ScalarRows& rows) {
  rows.add("s_add_co_u32 s_add_u32", kSccIsFlag,
           exact<u64, u32, u32>([](auto a, auto b) { return a + b; }));
  rows.add("s_sub_co_u32 s_sub_u32", kSccIsFlag,
           exact<u64, u32, u32>([](auto a, auto b) { return subtract_with_borrow(a, b, 0); }));
  rows.add(
      "s_add_co_ci_u32 s_addc_u32", kSccIsFlag,
      exact<u64, u32, u32, u32>([](auto a, auto b, auto c) { return add_with_carry(a, b, c); }),
      "dss", kReadsScc);
  rows.add("s_sub_co_ci_u32 s_subb_u32", kSccIsFlag,
           exact<u64, u32, u32, u32>(
               [](auto a, auto b, auto c) { return subtract_with_borrow(a, b, c); }),
           "dss", kReadsScc);
  rows.add("s_add_co_i32 s_add_i32", kSccIsFlag,
           exact<u64, i32, i32>([](auto a, auto b) { return signed_result(a + b); }));
  rows.add("s_sub_co_i32 s_sub_i32", kSccIsFlag,
           exact<u64, i32, i32>([](auto a, auto b) { return signed_result(a - b); }));
  rows.add("s_addk_co_i32 s_addk_i32", kSccIsFlag,
           exact<u64, i16, i32>([](auto k, auto d) { return signed_result(k + d); }), "Ds");
  rows.add("s_add_nc_u64 s_add_u64", 0,
           low_from_low(exact<u64, u64, u64>([](auto a, auto b) { return a + b; })));
  rows.add("s_sub_nc_u64 s_sub_u64", 0,
           low_from_low(exact<u64, u64, u64>([](auto a, auto b) { return a - b; })));
  rows.add("s_lshl1_add_u32", kSccIsFlag, shift_and_add<1>());
  rows.add("s_lshl2_add_u32", kSccIsFlag, shift_and_add<2>());
  rows.add("s_lshl3_add_u32", kSccIsFlag, shift_and_add<3>());
  rows.add("s_lshl4_add_u32", kSccIsFlag, shift_and_add<4>());
  rows.add("s_mul_i32", 0, exact<u32, u32, u32>([](auto a, auto b) { return a * b; }));
  rows.add("s_mulk_i32", 0, exact<u32, i16, u32>([](auto k, auto d) { return k * d; }), "Ds");
  rows.add("s_mul_u64", 0,
           low_from_low(exact<u64, u64, u64>([](auto a, auto b) { return a * b; })));
  rows.add("s_mul_hi_u32", 0, exact<u32, u32, u32>([](auto a, auto b) { return a * b >> 32; }));
  rows.add("s_mul_hi_i32", 0, exact<u32, i32, i32>([](auto a, auto b) { return a * b >> 32; }));
  rows.add("s_abs_i32", kSccIsNonzero, exact<u32, i32>([](auto a) { return magnitude(a); }));
  rows.add("s_absdiff_i32", kSccIsNonzero,
           exact<u32, u32, u32>([](auto a, auto b) { return magnitude(sign_extend(a - b, 32)); }));
  rows.add("s_min_i32", kSccIsFlag,
           exact<u64, i32, i32>([](auto a, auto b) { return with_flag(least(a, b), less(a, b)); }));
  rows.add("s_min_u32", kSccIsFlag,
           exact<u64, u32, u32>([](auto a, auto b) { return with_flag(least(a, b), less(a, b)); }));
  rows.add("s_max_i32", kSccIsFlag, exact<u64, i32, i32>([](auto a, auto b) {
             return with_flag(most(a, b), less(a, b) ^ 1);
           }));
  rows.add("s_max_u32", kSccIsFlag, exact<u64, u32, u32>([](auto a, auto b) {
             return with_flag(most(a, b), less(a, b) ^ 1);
           }));
}

template <typename U>
U whole_quads(U value) {
  U quads = 0;
  for (unsigned i = 0; i < 8 * sizeof(U); i += 4) quads |= (value >> i & 15) != 0 ? U{15} << i : 0;
  return quads;
}

template <typename U>
U quad_mask(U value) {
  U mask = 0;
  for (unsigned i = 0; i < 2 * sizeof(U); ++i) mask |= (value >> 4 * i & 15) != 0 ? U{1} << i : 0;
  return mask;
}

template <typename U>
void add_bit_fields(const ScalarRows& rows) {
  using S = std::make_signed_t<U>;
  static constexpr u32 kBits = 8 * sizeof(U);
  static constexpr u32 kLast = kBits - 1;
  const auto name = [](std::string_view pattern) {
    return fmt::format(fmt::runtime(pattern), kBits);
  };
  constexpr unsigned kShift = kSccIsNonzero | kMovesBits;
  rows.add(name("s_lshl_b{0}"), kShift,
           exact<U, U, u32>([](auto a, auto n) { return a << (n & kLast); }));
  rows.add(name("s_lshr_b{0}"), kShift,
           exact<U, U, u32>([](auto a, auto n) { return a >> (n & kLast); }));
  rows.add(name("s_ashr_i{0}"), kShift,
           exact<S, S, u32>([](auto a, auto n) { return shift_signed(a, n & kLast); }));
  rows.add(name("s_bfe_u{0}"), kShift, exact<U, U, u32>([](auto a, auto place) {
             return field<U>(a, place & kLast, place >> 16 & 127);
           }));
  rows.add(name("s_bfe_i{0}"), kShift, exact<S, S, u32>([](auto a, auto place) {
             return field<S>(a, place & kLast, place >> 16 & 127);
           }));
  rows.add(name("s_bfm_b{0}"), 0, exact<U, u32, u32>([](auto width, auto offset) {
             return ((u64{1} << (width & kLast)) - 1) << (offset & kLast);
           }));
  rows.add(name("s_brev_b{0}"), kMovesBits, of([](U a) { return reverse_bits(a); }));
  rows.add(name("s_bcnt0_i32_b{0}"), kSccIsNonzero,
           of([](U a) { return std::popcount(static_cast<U>(~a)); }));
  rows.add(name("s_bcnt1_i32_b{0}"), kSccIsNonzero, of([](U a) { return std::popcount(a); }));
  rows.add(name("s_ctz_i32_b{0} s_ff1_i32_b{0}"), 0, of([](U a) { return trailing_zeros(a); }));
  rows.add(name("s_ff0_i32_b{0}"), 0, of([](U a) { return trailing_zeros(static_cast<U>(~a)); }));
  rows.add(name("s_clz_i32_u{0} s_flbit_i32_b{0}"), 0, of([](U a) { return leading_zeros(a); }));
  rows.add(kBits == 32 ? "s_cls_i32 s_flbit_i32" : "s_cls_i32_i64 s_flbit_i32_i64", 0,
           of([](S a) { return leading_sign_bits(a); }));
  rows.add(name("s_bitset0_b{0}"), 0,
           exact<U, u32, U>([](auto n, auto d) { return d & ~(u64{1} << (n & kLast)); }), "Ds");
  rows.add(name("s_bitset1_b{0}"), 0,
           exact<U, u32, U>([](auto n, auto d) { return d | u64{1} << (n & kLast); }), "Ds");
  rows.add(name("s_wqm_b{0}"), kSccIsNonzero, of([](U a) { return whole_quads(a); }));
  rows.add(name("s_quadmask_b{0}"), kSccIsNonzero, of([](U a) { return quad_mask(a); }));
  rows.add(name("s_bitcmp0_b{0}"), run_bit_test, "ss", kWritesScc, kLast << 1);
  rows.add(name("s_bitcmp1_b{0}"), run_bit_test, "ss", kWritesScc, kLast << 1 | 1);
  rows.add(name("s_mov_b{0}"), run_move, "ds");
  rows.add(name("s_cselect_b{0}"), run_select, "dss", kReadsScc);
  rows.add(name("s_cmov_b{0}"), run_select, "Ds", kReadsScc);
  rows.add(name("s_movrels_b{0}"), run_relative_scalar_move<true>, "ds",
           kReadsM0 | kIndexesRegisters);
  rows.add(name("s_movreld_b{0}"), run_relative_scalar_move<false>, "ds",
           kReadsM0 | kIndexesRegisters);
}

void add_logic(const ScalarRows& rows, unsigned bits) {
  struct Function {
    std::string_view name;
    unsigned truth_table;
    bool only_on_exec;
  };
  static constexpr Function kFunctions[] = {
      {"and", 8, false},      {"or", 14, false},   {"xor", 6, false},      {"nand", 7, false},
      {"nor", 1, false},      {"xnor", 9, false},  {"and_not1", 4, false}, {"andn2", 4, false},
      {"or_not1", 13, false}, {"orn2", 13, false}, {"and_not0", 2, true},  {"andn1", 2, true},
      {"or_not0", 11, true},  {"orn1", 11, true}};
  constexpr unsigned kOnExec = kWritesScc | kWritesExec;
  for (const auto& [name, truth_table, only_on_exec] : kFunctions) {
    if (!only_on_exec)
      rows.add(fmt::format("s_{}_b{}", name, bits), run_bitwise, "dss", kWritesScc, truth_table);
    rows.add(fmt::format("s_{}_saveexec_b{}", name, bits), run_exec_update<true>, "ds", kOnExec,
             truth_table);
    if (truth_table == 2 || truth_table == 4) {
      rows.add(fmt::format("s_{}_wrexec_b{}", name, bits), run_exec_update<false>, "ds", kOnExec,
               truth_table);
    }
  }
  rows.add(fmt::format("s_not_b{}", bits), run_bitwise, "ds", kWritesScc, 3);
}

void add_packing(const ScalarRows& rows) {
  rows.add("s_movk_i32", 0, exact<i32, i16>([](auto k) { return k; }));
  rows.add("s_cmovk_i32", 0,
           exact<i32, i16, i32, u32>([](auto k, auto d, auto scc) { return choose(scc, k, d); }),
           "Ds", kReadsScc);
  rows.add("s_sext_i32_i8", kMovesBits, exact<i32, u32>([](auto a) { return sign_extend(a, 8); }));
  rows.add("s_sext_i32_i16", kMovesBits, exact<i32, i16>([](auto a) { return a; }));
  rows.add("s_pack_ll_b32_b16", 0,
           exact<u32, u16, u16>([](auto a, auto b) { return a | b << 16; }));
  rows.add("s_pack_lh_b32_b16", 0,
           exact<u32, u16, u32>([](auto a, auto b) { return a | (b & 0xffff0000); }));
  rows.add("s_pack_hl_b32_b16", 0,
           exact<u32, u32, u16>([](auto a, auto b) { return a >> 16 | b << 16; }));
  rows.add("s_pack_hh_b32_b16", 0,
           exact<u32, u32, u32>([](auto a, auto b) { return a >> 16 | (b & 0xffff0000); }));
  rows.add("s_bitreplicate_b64_b32", kMovesBits, of([](u32 a) {
             u64 doubled = 0;
             for (unsigned i = 0; i < 32; ++i) doubled |= u64{a >> i & 1} * 3 << 2 * i;
             return doubled;
           }));
}

/// Compilers divide integers through these.
void add_scalar_floats(const ScalarRows& rows) {
  rows.add("s_cvt_f32_u32", 0, of([](u32 a) { return static_cast<float>(a); }));
  rows.add("s_cvt_f32_i32", 0, of([](i32 a) { return static_cast<float>(a); }));
  rows.add("s_cvt_u32_f32", 0, of([](float a) { return saturate<u32>(a); }));
  rows.add("s_cvt_i32_f32", 0, of([](float a) { return saturate<i32>(a); }));
  rows.add("s_add_f32", 0, of([](float a, float b) { return a + b; }));
  rows.add("s_sub_f32", 0, of([](float a, float b) { return a - b; }));
  rows.add("s_mul_f32", 0, of([](float a, float b) { return a * b; }));
  rows.add("s_min_num_f32", 0, of([](float a, float b) { return std::fmin(a, b); }));
  rows.add("s_max_num_f32", 0, of([](float a, float b) { return std::fmax(a, b); }));
  const Arithmetic fused = of([](float a, float b, float c) { return std::fma(a, b, c); });
  rows.add("s_fmaak_f32 s_fmamk_f32", 0, fused);
  rows.add("s_fmac_f32", 0, fused, "Dss");
  rows.add("s_trunc_f32", 0, of([](float a) { return std::trunc(a); }));
  rows.add("s_floor_f32", 0, of([](float a) { return std::floor(a); }));
  rows.add("s_ceil_f32", 0, of([](float a) { return std::ceil(a); }));
  rows.add("s_rndne_f32", 0, of([](float a) { return std::nearbyint(a); }));
}

template <typename T>
void add_compares(OpcodeTable& table, std::string_view type) {
  for_each_ordering<T>([&](std::string_view ordering, const Arithmetic& function) {
    if (ordering == "ne") ordering = "lg";
    if (sizeof(T) == 8 && ordering != "eq" && ordering != "lg") return;
    ScalarRows(table).add(fmt::format("s_cmp_{}_{}", ordering, type), kSccIsNonzero, function,
                          "ss");
    if constexpr (std::is_integral_v<T> && sizeof(T) == 4) {
      table.add(fmt::format("s_cmpk_{}_{}", ordering, type),
                {.run = run_compare_immediate<std::conditional_t<std::is_signed_v<T>, i16, u16>>,
                 .operands = "ss",
                 .unit = Unit::scalar,
                 .implicit = kWritesScc,
                 .arithmetic = function});
    }
  });
}

}  // namespace
}  // namespace scalar_alu

void add_scalar_alu(OpcodeTable& table) {
  using namespace arithmetic;
  using namespace scalar_alu;
  const ScalarRows rows(table);
  add_scalar_sums(rows);
  add_bit_fields<u32>(rows);
  add_bit_fields<u64>(rows);
  add_logic(rows, 32);
  add_logic(rows, 64);
  add_packing(rows);
  add_scalar_floats(rows);
  add_compares<i32>(table, "i32");
  add_compares<u32>(table, "u32");
  add_compares<u64>(table, "u64");
  add_compares<float>(table, "f32");
}

}  // namespace inflight::amdgpu
