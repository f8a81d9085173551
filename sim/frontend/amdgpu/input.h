#pragma once

#include <memory>

#include "op/input.h"

/// AMDGPU code: assembly, what llvm-objdump prints, and code objects.
namespace inflight::amdgpu {

bool recognises(const SourceFile& source);
std::unique_ptr<Input> parse(SourcePtr source);

bool recognises_code_object(std::string_view bytes);
std::unique_ptr<Input> parse_code_object(const std::string& name, std::string_view bytes);

}  // namespace inflight::amdgpu
