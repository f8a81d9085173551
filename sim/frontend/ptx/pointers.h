#pragma once

#include <vector>
#include "frontend/ptx/parse/module.h"

namespace inflight::ptx {

/// For each parameter, whether the kernel's use of it shows it to be a number. PTX often marks no
/// pointers, and then a size_t is declared just as one is.
std::vector<bool> find_numbers(const Function& kernel);

}  // namespace inflight::ptx
