#pragma once

#include <string_view>

#include "config/machine.h"

namespace inflight::config {

/// Whether a key that went into the machine has nothing there to act on.
bool is_idle(std::string_view path, const Machine& machine);

}  // namespace inflight::config
