#pragma once

#include <functional>

#include "op/input.h"

namespace inflight::amdgpu {

using ParseObject = std::function<std::unique_ptr<Input>(std::string_view bytes)>;

/// Several code objects as one input. The chip and the kernel choose among them, and each is parsed
/// only once it is needed. Throws TextError.
std::unique_ptr<Input> fat_binary(const std::string& name, std::vector<std::string> objects,
                                  ParseObject parse);

}  // namespace inflight::amdgpu
