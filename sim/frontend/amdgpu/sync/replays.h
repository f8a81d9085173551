#pragma once

#include "frontend/amdgpu/decode/instruction.h"

namespace inflight::amdgpu {

/// Whether the hardware lets every address be translated before it runs this, as it does for
/// s_wait_xcnt 0. The list is that of LLVM's isXcntDrain.
bool ends_replays(std::string_view name, const Opcode& opcode);
/// The handler of such an instruction. It goes on to the opcode's own.
void run_after_replays(Wave& wave, const Instruction& instruction);

}  // namespace inflight::amdgpu
