#pragma once

#include "frontend/amdgpu/decode/instruction.h"
#include "frontend/amdgpu/registers.h"

namespace inflight::amdgpu {

// An index of registers that is not known may pick any that its known bits allow. Those lose their
// values, and the check asks for the index only if a load to one of them is in flight.

/// The largest value that the bits in `mask` of M0 could have.
std::uint32_t largest_index(const Wave& wave, std::uint32_t mask);

/// Runs an instruction whose sources, or whose results, lie up to `most` registers further on.
void run_at_unknown_index(Wave& wave, const Instruction& instruction, std::uint32_t most,
                          bool indexes_sources, bool indexes_results);

/// The same for gfx9, whose mode says all that.
void run_in_unknown_index_mode(Wave& wave, const Instruction& instruction);

}  // namespace inflight::amdgpu
