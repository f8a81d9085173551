#pragma once

#include <memory>

#include "op/input.h"

/// AMDGPU assembly, as llc, clang and Triton print it.
namespace inflight::amdgpu {

bool recognises(const SourceFile& source);
std::unique_ptr<Input> parse(SourcePtr source);

}  // namespace inflight::amdgpu
