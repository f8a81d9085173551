#pragma once

#include "frontend/amdgpu/kernel.h"

namespace inflight::amdgpu {

/// The registers that every wave of a launch starts with. Adds the options that could set more.
Registers common_start_state(Kernel& kernel, slice::Inputs& inputs);
/// Those, and the ids of one wave.
Registers start_state(Kernel& kernel, WorkgroupIndex workgroup, std::uint32_t wave);

/// Whether an instruction can bring registers into use that the function's text does not name.
bool may_reach_other_registers(const Instruction& instruction, const Listing::Function& function);

}  // namespace inflight::amdgpu
