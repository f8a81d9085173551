#pragma once

#include <string>

#include "frontend/amdgpu/target.h"

namespace inflight::amdgpu {

/// The modifier that gives an access a scope.
std::string spell_scope(MemoryScope scope, const Target& target);
/// The instruction for one of the machine's operations that maintain a cache.
std::string spell_upkeep(const std::string& operation, MemoryScope scope, const Target& target);

}  // namespace inflight::amdgpu
