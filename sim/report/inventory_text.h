#pragma once

#include <string>

#include "config/settings.h"
#include "op/input.h"

namespace inflight::report {

/// An input's target, kernels and arguments.
std::string text_info(const Input& input);
/// Every value of a config, with where it is from.
std::string text_settings(const config::Settings& settings);
/// The built-in configs.
std::string text_chips();

}  // namespace inflight::report
