#pragma once

#include "config/machine.h"
#include "config/settings.h"

namespace inflight::config {

/// Types and validates the settings. Throws InputError at the line of the value at fault.
Machine build_machine(const Settings& settings);

}  // namespace inflight::config
