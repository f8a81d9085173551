#pragma once

#include <cstdint>

#include "frontend/amdgpu/decode/opcode.h"

namespace inflight::amdgpu {

/// What a wave has set that changes the meaning of its vector instructions. On gfx1250 it is the
/// operand of s_set_vgpr_msb; on gfx9 it has the fields below.
using VectorMode = std::uint16_t;

namespace gfx9_mode {
/// Added to the numbers of vector registers.
constexpr VectorMode kIndex = 0xff;
/// From this bit on, whether the index applies to sources 0, 1 and 2, and to the destination.
constexpr unsigned kFirstIndexedOperand = 8;
constexpr VectorMode kIndexes = 1 << 12;
constexpr VectorMode kSkips = 1 << 13;
/// The index is not known, and kIndex holds the most that it could be.
constexpr VectorMode kUnknownIndex = 1 << 14;
}  // namespace gfx9_mode

/// For an instruction that writes M0 while that holds the index.
void run_and_reindex(Wave& wave, const Instruction& instruction);

}  // namespace inflight::amdgpu
