#pragma once

#include "config/machine.h"
#include "config/settings.h"

namespace inflight::config {

/// Types and validates the settings. Throws InputError at the line of the value at fault.
Machine build_machine(const Settings& settings);

/// Those of `paths` whose values change nothing on that chip.
std::vector<std::string> idle_keys(const Settings& settings, std::vector<std::string> paths);

}  // namespace inflight::config
