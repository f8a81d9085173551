#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/amdgpu/asm/listing.h"
#include "frontend/amdgpu/asm/syntax.h"
#include "frontend/amdgpu/target.h"
#include "op/op.h"

namespace inflight::amdgpu {

// s_wait_alu. Two of its fields are counters; the others space ALU instructions, and stay as they
// are.

bool is_alu_wait(const Syntax& syntax);
/// Nothing if it waits on neither.
std::optional<std::vector<Wait>> decode_alu_waits(const Syntax& syntax, const Target& target,
                                                  const Listing& listing);
/// As `respell_waits`.
std::string respell_alu_waits(const Syntax& syntax, const std::vector<Wait>& waits,
                              const Target& target, const Listing& listing);
/// Nothing if the counter is not one of the two.
std::optional<std::string> spell_alu_wait(const Wait& wait, const Target& target);

}  // namespace inflight::amdgpu
