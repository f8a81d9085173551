#pragma once

#include <memory>

#include "op/input.h"

namespace inflight::ptx {

bool recognises(const SourceFile& source);
/// Throws InputError.
std::unique_ptr<Input> parse(SourcePtr source);

}  // namespace inflight::ptx
