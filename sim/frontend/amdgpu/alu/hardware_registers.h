#pragma once

#include <cstdint>
#include <string_view>

#include "frontend/amdgpu/asm/listing.h"

namespace inflight::amdgpu {

/// The operand of s_getreg and s_setreg.
struct HardwareField {
  static constexpr unsigned kMode = 1;
  static constexpr unsigned kSchedulingMode = 26;
  static constexpr unsigned kClusterStatus = 28;

  unsigned id = 0;  ///< 0 for a named register that is not modelled.
  unsigned offset = 0;
  unsigned size = 32;

  static HardwareField from(std::uint64_t encoded) {
    const auto bits = static_cast<unsigned>(encoded);
    return {bits & 63, bits >> 6 & 31, (bits >> 11 & 31) + 1};
  }
  std::uint64_t encoded() const { return id | offset << 6 | (size - 1) << 11; }
  bool has_bit(unsigned of, unsigned bit) const {
    return id == of && offset <= bit && bit < offset + size;
  }
};

/// `hwreg(NAME)`, `hwreg(NAME, OFFSET, SIZE)`, or the encoded number. Throws TextError.
HardwareField parse_hardware_register(std::string_view text, const Listing& listing);

}  // namespace inflight::amdgpu
