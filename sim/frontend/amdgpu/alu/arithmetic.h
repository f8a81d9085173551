#pragma once

#include "frontend/amdgpu/decode/opcode.h"
#include "frontend/simt/arithmetic.h"

/// Meanings that scalar and vector instructions share.
namespace inflight::amdgpu::arithmetic {

using namespace simt::arithmetic;

constexpr u64 kLowDword = UINT32_MAX;

/// A 32-bit result with its carry, or another flag, in bit 32.
auto with_flag(auto value, auto flag) { return flag << 32 | (value & kLowDword); }
auto add_with_carry(auto a, auto b, auto carry) { return a + b + (carry & 1); }
auto subtract_with_borrow(auto a, auto b, auto borrow) {
  return (a - b - (borrow & 1)) & simt::low_bits(33);
}

}  // namespace inflight::amdgpu::arithmetic
