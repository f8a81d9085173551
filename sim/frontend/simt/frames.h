#pragma once

#include <string_view>
#include <vector>

#include "op/program.h"

namespace inflight::simt {

/// The calls that LLVM lists in the comment of a `.loc`, as in "a.py:8:2 @[ b.py:30:4 ]".
std::vector<Frame> callers_in(std::string_view directive);

}  // namespace inflight::simt
