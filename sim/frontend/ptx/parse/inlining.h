#pragma once

#include <span>

#include "frontend/ptx/parse/module.h"

namespace inflight::ptx {

/// Puts the body of each function that a kernel calls in place of the call, and passes parameters
/// through local memory. A failed assertion becomes a trap, and a print nothing. Calls that are
/// recursive, indirect or to other files stay.
void inline_calls(Module& module, std::span<const Function> functions, Function& kernel);

}  // namespace inflight::ptx
