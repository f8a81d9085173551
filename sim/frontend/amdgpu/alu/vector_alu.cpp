#include <fmt/core.h>

#include "frontend/amdgpu/alu/arithmetic.h"
#include "frontend/amdgpu/alu/lanewise.h"

namespace inflight::amdgpu {
namespace {

using namespace arithmetic;

class VectorRows {
 public:
  explicit VectorRows(OpcodeTable& table) : table_(table) {}

  void add(std::string_view names, const Arithmetic& function,
           const Arithmetic& clamped = {}) const {
    const std::string_view operands = std::string_view("d012").substr(0, 1 + function.sources);
    table_.add(names, {.run = lanewise::run_arithmetic,
                       .operands = operands,
                       .unit = Unit::vector,
                       .arithmetic = function,
                       .clamped = clamped});
  }
  void add(std::string_view names, Handler run, std::string_view operands,
           const Arithmetic& function = {}, std::uint8_t implicit = 0,
           std::uint32_t variant = 0) const {
    table_.add(names, {.run = run,
                       .operands = operands,
                       .unit = Unit::vector,
                       .implicit = implicit,
                       .variant = variant,
                       .arithmetic = function});
  }

 private:
  OpcodeTable& table_;
};

template <typename T>
auto clamped(auto value) {
  return most(least(value, i64{std::numeric_limits<T>::max()}), i64{std::numeric_limits<T>::min()});
}

template <typename T>
void add_saturating_sums(const VectorRows& rows, std::string_view add, std::string_view subtract) {
  using U = std::make_unsigned_t<T>;
  rows.add(add, exact<U, U, U>([](auto a, auto b) { return a + b; }),
           exact<U, T, T>([](auto a, auto b) { return clamped<T>(a + b); }));
  rows.add(subtract, exact<U, U, U>([](auto a, auto b) { return a - b; }),
           exact<U, T, T>([](auto a, auto b) { return clamped<T>(a - b); }));
}

void add_sums(const VectorRows& rows) {
  add_saturating_sums<u32>(rows, "v_add_nc_u32 v_add_u32", "v_sub_nc_u32 v_sub_u32");
  add_saturating_sums<i32>(rows, "v_add_nc_i32 v_add_i32", "v_sub_nc_i32 v_sub_i32");
  add_saturating_sums<u16>(rows, "v_add_nc_u16 v_add_u16 v_pk_add_u16",
                           "v_sub_nc_u16 v_sub_u16 v_pk_sub_u16");
  add_saturating_sums<i16>(rows, "v_add_nc_i16 v_add_i16 v_pk_add_i16",
                           "v_sub_nc_i16 v_sub_i16 v_pk_sub_i16");
  rows.add("v_subrev_nc_u32 v_subrev_u32",
           exact<u32, u32, u32>([](auto a, auto b) { return b - a; }),
           exact<u32, u32, u32>([](auto a, auto b) { return clamped<u32>(b - a); }));
  rows.add("v_subrev_u16", exact<u16, u16, u16>([](auto a, auto b) { return b - a; }));
  rows.add("v_add_nc_u64",
           low_from_low(exact<u64, u64, u64>([](auto a, auto b) { return a + b; })));
  rows.add("v_sub_nc_u64",
           low_from_low(exact<u64, u64, u64>([](auto a, auto b) { return a - b; })));
  rows.add("v_add3_u32",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return a + b + c; }));
  rows.add("v_xad_u32",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return (a ^ b) + c; }));
  rows.add("v_add_lshl_u32",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto n) { return (a + b) << (n & 31); }));
  rows.add("v_lshl_add_u32",
           exact<u32, u32, u32, u32>([](auto a, auto n, auto c) { return (a << (n & 31)) + c; }));
  rows.add("v_lshl_add_u64", low_from_low(exact<u64, u64, u32, u64>(
                                 [](auto a, auto n, auto c) { return (a << (n & 7)) + c; })));
  rows.add("v_sad_u32",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return magnitude(a - b) + c; }));

  const auto carrying = [&](std::string_view names, const Arithmetic& function) {
    rows.add(names, lanewise::run_with_carry, function.sources == 2 ? "dd01" : "dd01s", function);
  };
  carrying("v_add_co_u32", exact<u64, u32, u32>([](auto a, auto b) { return a + b; }));
  carrying("v_sub_co_u32",
           exact<u64, u32, u32>([](auto a, auto b) { return subtract_with_borrow(a, b, 0); }));
  carrying("v_subrev_co_u32",
           exact<u64, u32, u32>([](auto a, auto b) { return subtract_with_borrow(b, a, 0); }));
  carrying("v_add_co_ci_u32 v_addc_co_u32", exact<u64, u32, u32, u32>([](auto a, auto b, auto c) {
             return add_with_carry(a, b, c);
           }));
  carrying("v_sub_co_ci_u32 v_subb_co_u32", exact<u64, u32, u32, u32>([](auto a, auto b, auto c) {
             return subtract_with_borrow(a, b, c);
           }));
  carrying("v_subrev_co_ci_u32 v_subbrev_co_u32",
           exact<u64, u32, u32, u32>(
               [](auto a, auto b, auto c) { return subtract_with_borrow(b, a, c); }));
}

auto product_i24(auto a, auto b) { return sign_extend(a, 24) * sign_extend(b, 24); }
auto product_u24(auto a, auto b) { return (a & 0xffffff) * (b & 0xffffff); }

void add_products(const VectorRows& rows) {
  rows.add("v_mul_lo_u32", exact<u32, u32, u32>([](auto a, auto b) { return a * b; }));
  rows.add("v_mul_lo_u16 v_pk_mul_lo_u16",
           exact<u16, u16, u16>([](auto a, auto b) { return a * b; }));
  rows.add("v_mul_u64", low_from_low(exact<u64, u64, u64>([](auto a, auto b) { return a * b; })));
  rows.add("v_mul_hi_u32", exact<u32, u32, u32>([](auto a, auto b) { return a * b >> 32; }));
  rows.add("v_mul_hi_i32", exact<u32, i32, i32>([](auto a, auto b) { return a * b >> 32; }));
  rows.add("v_mul_u32_u24", exact<u32, u32, u32>([](auto a, auto b) { return product_u24(a, b); }));
  rows.add("v_mul_i32_i24", exact<u32, u32, u32>([](auto a, auto b) { return product_i24(a, b); }));
  rows.add("v_mul_hi_u32_u24",
           exact<u32, u32, u32>([](auto a, auto b) { return product_u24(a, b) >> 32; }));
  rows.add("v_mul_hi_i32_i24",
           exact<u32, u32, u32>([](auto a, auto b) { return product_i24(a, b) >> 32; }));
  rows.add("v_mad_u32",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return a * b + c; }));
  rows.add("v_mad_u32_u24",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return product_u24(a, b) + c; }));
  rows.add("v_mad_i32_i24",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return product_i24(a, b) + c; }));
  rows.add("v_mad_u32_u16",
           exact<u32, u16, u16, u32>([](auto a, auto b, auto c) { return a * b + c; }));
  rows.add("v_mad_i32_i16",
           exact<u32, i16, i16, u32>([](auto a, auto b, auto c) { return a * b + c; }));
  rows.add("v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16 v_pk_mad_u16 v_pk_mad_i16",
           exact<u16, u16, u16, u16>([](auto a, auto b, auto c) { return a * b + c; }));
  const Arithmetic wide_unsigned =
      low_from_low(exact<u64, u32, u32, u64>([](auto a, auto b, auto c) { return a * b + c; }));
  const Arithmetic wide_signed =
      low_from_low(exact<u64, i32, i32, u64>([](auto a, auto b, auto c) { return a * b + c; }));
  rows.add("v_mad_nc_u64_u32", wide_unsigned);
  rows.add("v_mad_nc_i64_i32", wide_signed);
  rows.add("v_mad_co_u64_u32 v_mad_u64_u32", lanewise::run_with_carry, "dd012", wide_unsigned);
  rows.add("v_mad_co_i64_i32 v_mad_i64_i32", lanewise::run_with_carry, "dd012", wide_signed);
}

template <typename T>
void add_extremes(const VectorRows& rows, std::string_view type) {
  using U = std::make_unsigned_t<T>;
  const auto add = [&](std::string_view name, const Arithmetic& function) {
    rows.add(fmt::format("v_{}_{}", name, type), function);
    if (sizeof(T) == 2 && function.sources == 2)
      rows.add(fmt::format("v_pk_{}_{}", name, type), function);
  };
  add("min", exact<U, T, T>([](auto a, auto b) { return lower<T>(a, b); }));
  add("max", exact<U, T, T>([](auto a, auto b) { return higher<T>(a, b); }));
  if constexpr (sizeof(T) < 8) {
    add("min3", exact<U, T, T, T>([](auto a, auto b, auto c) { return least(least(a, b), c); }));
    add("max3", exact<U, T, T, T>([](auto a, auto b, auto c) { return most(most(a, b), c); }));
    add("med3", exact<U, T, T, T>([](auto a, auto b, auto c) {
          return most(least(a, b), least(most(a, b), c));
        }));
  }
  if constexpr (sizeof(T) == 4) {
    add("minmax", exact<U, T, T, T>([](auto a, auto b, auto c) { return most(least(a, b), c); }));
    add("maxmin", exact<U, T, T, T>([](auto a, auto b, auto c) { return least(most(a, b), c); }));
    add("add_min",
        exact<U, T, T, T>([](auto a, auto b, auto c) { return least(clamped<T>(a + b), c); }));
    add("add_max",
        exact<U, T, T, T>([](auto a, auto b, auto c) { return most(clamped<T>(a + b), c); }));
  }
}

template <typename U>
void add_shifts(const VectorRows& rows) {
  using S = std::make_signed_t<U>;
  using Count = std::conditional_t<sizeof(U) == 2, u16, u32>;
  static constexpr u32 kBits = 8 * sizeof(U);
  const auto names = [](std::string_view name) {
    return kBits == 16 ? fmt::format("v_{0}16 v_pk_{0}16", name)
                       : fmt::format("v_{}{}", name, kBits);
  };
  rows.add(names("lshlrev_b"),
           low_from_low(exact<U, Count, U>([](auto n, auto a) { return a << (n & (kBits - 1)); })));
  rows.add(names("lshrrev_b"),
           exact<U, Count, U>([](auto n, auto a) { return a >> (n & (kBits - 1)); }));
  rows.add(names("ashrrev_i"),
           exact<U, Count, S>([](auto n, auto a) { return shift_signed(a, n & (kBits - 1)); }));
}

u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
  for (unsigned i = 0; i < 32; i += 8) {
    const u32 selector = selectors >> i & 0xff;
    u64 byte = selector == 12 ? 0 : 0xff;
    if (selector < 8) {
      byte = bytes >> 8 * selector & 0xff;
    } else if (selector < 12) {
      byte = (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff;
    }
    result |= static_cast<u32>(byte) << i;
  }
  return result;
}

void add_bits(const VectorRows& rows) {
  rows.add("v_and_b32", lanewise::run_and, "d01",
           exact<u32, u32, u32>([](auto a, auto b) { return a & b; }));
  rows.add("v_or_b32", exact<u32, u32, u32>([](auto a, auto b) { return a | b; }));
  rows.add("v_xor_b32", exact<u32, u32, u32>([](auto a, auto b) { return a ^ b; }));
  rows.add("v_xnor_b32", exact<u32, u32, u32>([](auto a, auto b) { return ~(a ^ b); }));
  rows.add("v_not_b32", exact<u32, u32>([](auto a) { return ~a; }));
  rows.add("v_and_b16", exact<u16, u16, u16>([](auto a, auto b) { return a & b; }));
  rows.add("v_or_b16", exact<u16, u16, u16>([](auto a, auto b) { return a | b; }));
  rows.add("v_xor_b16", exact<u16, u16, u16>([](auto a, auto b) { return a ^ b; }));
  rows.add("v_not_b16", exact<u16, u16>([](auto a) { return ~a; }));
  rows.add("v_or3_b32",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return a | b | c; }));
  rows.add("v_xor3_b32",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return a ^ b ^ c; }));
  rows.add("v_and_or_b32",
           exact<u32, u32, u32, u32>([](auto a, auto b, auto c) { return (a & b) | c; }));
  rows.add("v_lshl_or_b32",
           exact<u32, u32, u32, u32>([](auto a, auto n, auto c) { return a << (n & 31) | c; }));
  // These functions give only the widths; the truth table is a modifier.
  rows.add("v_bitop3_b32 v_bitop2_b32", lanewise::run_truth_table, "d01?2",
           of([](u32 a, u32, u32) { return a; }));
  rows.add("v_bitop3_b16", lanewise::run_truth_table, "d012",
           of([](u16 a, u16, u16) { return a; }));
  rows.add("v_bfe_u32", exact<u32, u32, u32, u32>([](auto a, auto offset, auto width) {
             return field<u32>(a, offset & 31, width & 31);
           }));
  rows.add("v_bfe_i32", exact<i32, i32, u32, u32>([](auto a, auto offset, auto width) {
             return field<i32>(a, offset & 31, width & 31);
           }));
  rows.add("v_bfi_b32", exact<u32, u32, u32, u32>(
                            [](auto mask, auto a, auto b) { return (mask & a) | (~mask & b); }));
  rows.add("v_bfm_b32", exact<u32, u32, u32>([](auto width, auto offset) {
             return ((u64{1} << (width & 31)) - 1) << (offset & 31);
           }));
  rows.add("v_bfrev_b32", of([](u32 a) { return reverse_bits(a); }));
  rows.add("v_alignbit_b32", exact<u32, u32, u32, u32>(
                                 [](auto a, auto b, auto n) { return (a << 32 | b) >> (n & 31); }));
  rows.add("v_alignbyte_b32", exact<u32, u32, u32, u32>([](auto a, auto b, auto n) {
             return (a << 32 | b) >> (n & 3) * 8;
           }));
  rows.add("v_perm_b32", of([](u32 a, u32 b, u32 c) { return permute_bytes(a, b, c); }));
  rows.add("v_bcnt_u32_b32",
           of([](u32 a, u32 b) { return static_cast<u32>(std::popcount(a)) + b; }));
  rows.add("v_clz_i32_u32 v_ffbh_u32", of([](u32 a) { return leading_zeros(a); }));
  rows.add("v_ctz_i32_b32 v_ffbl_b32", of([](u32 a) { return trailing_zeros(a); }));
  rows.add("v_cls_i32 v_ffbh_i32", of([](i32 a) { return leading_sign_bits(a); }));
  rows.add("v_mbcnt_lo_u32_b32", lanewise::run_count_lower_lanes, "d01");
  rows.add("v_mbcnt_hi_u32_b32", lanewise::run_count_lower_lanes, "d01", {}, 0, 32);
}

void add_moves(const VectorRows& rows) {
  rows.add("v_mov_b32 v_mov_b64 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32",
           lanewise::run_move, "d0");
  rows.add("v_accvgpr_read v_accvgpr_write", lanewise::run_move, "d0");
  rows.add("v_mov_b16", exact<u16, u16>([](auto a) { return a; }));
  rows.add("v_cndmask_b32 v_cndmask_b16", lanewise::run_select, "d01?s", {}, kReadsVcc);
  rows.add("v_cvt_u32_u16", exact<u32, u16>([](auto a) { return a; }));
  rows.add("v_cvt_i32_i16", exact<i32, i16>([](auto a) { return a; }));
  rows.add("v_cvt_pk_u16_u32",
           of([](u32 a, u32 b) { return std::min(a, 0xffffU) | std::min(b, 0xffffU) << 16; }));
}

/// Compilers divide integers through these.
void add_floats(const VectorRows& rows) {
  rows.add("v_cvt_f32_u32", of([](u32 a) { return static_cast<float>(a); }));
  rows.add("v_cvt_f32_i32", of([](i32 a) { return static_cast<float>(a); }));
  rows.add("v_cvt_u32_f32", of([](float a) { return saturate<u32>(a); }));
  rows.add("v_cvt_i32_f32", of([](float a) { return saturate<i32>(a); }));
  rows.add("v_cvt_f32_ubyte0", of([](u32 a) { return static_cast<float>(a & 0xff); }));
  rows.add("v_cvt_f32_ubyte1", of([](u32 a) { return static_cast<float>(a >> 8 & 0xff); }));
  rows.add("v_cvt_f32_ubyte2", of([](u32 a) { return static_cast<float>(a >> 16 & 0xff); }));
  rows.add("v_cvt_f32_ubyte3", of([](u32 a) { return static_cast<float>(a >> 24); }));
  rows.add("v_rcp_f32 v_rcp_iflag_f32 v_s_rcp_f32", of([](float a) { return 1 / a; }));
  rows.add("v_add_f32", of([](float a, float b) { return a + b; }));
  rows.add("v_sub_f32", of([](float a, float b) { return a - b; }));
  rows.add("v_subrev_f32", of([](float a, float b) { return b - a; }));
  rows.add("v_mul_f32", of([](float a, float b) { return a * b; }));
  rows.add("v_min_num_f32 v_min_f32", of([](float a, float b) { return std::fmin(a, b); }));
  rows.add("v_max_num_f32 v_max_f32", of([](float a, float b) { return std::fmax(a, b); }));
  rows.add("v_trunc_f32", of([](float a) { return std::trunc(a); }));
  rows.add("v_floor_f32", of([](float a) { return std::floor(a); }));
  rows.add("v_ceil_f32", of([](float a) { return std::ceil(a); }));
  rows.add("v_rndne_f32", of([](float a) { return std::nearbyint(a); }));
  rows.add("v_ldexp_f32", of([](float a, i32 n) { return std::ldexp(a, n); }));
  const Arithmetic fused = of([](float a, float b, float c) { return std::fma(a, b, c); });
  rows.add("v_fma_f32", fused);
  rows.add("v_fmac_f32", lanewise::run_arithmetic, "D01", fused);
  rows.add("v_fmamk_f32", lanewise::run_arithmetic, "d0s2", fused);
  rows.add("v_cvt_f64_u32", of([](u32 a) { return static_cast<double>(a); }));
  rows.add("v_cvt_f64_i32", of([](i32 a) { return static_cast<double>(a); }));
  rows.add("v_cvt_u32_f64", of([](double a) { return saturate<u32>(a); }));
  rows.add("v_cvt_i32_f64", of([](double a) { return saturate<i32>(a); }));
  rows.add("v_rcp_f64", of([](double a) { return 1 / a; }));
  rows.add("v_mul_f64", of([](double a, double b) { return a * b; }));
  rows.add("v_fmaak_f32", lanewise::run_arithmetic, "d01s", fused);
}

}  // namespace

void add_vector_alu(OpcodeTable& table) {
  const VectorRows rows(table);
  add_sums(rows);
  add_products(rows);
  add_extremes<i16>(rows, "i16");
  add_extremes<u16>(rows, "u16");
  add_extremes<i32>(rows, "i32");
  add_extremes<u32>(rows, "u32");
  add_extremes<i64>(rows, "i64");
  add_extremes<u64>(rows, "u64");
  add_shifts<u16>(rows);
  add_shifts<u32>(rows);
  add_shifts<u64>(rows);
  add_bits(rows);
  add_moves(rows);
  add_floats(rows);
}

}  // namespace inflight::amdgpu
