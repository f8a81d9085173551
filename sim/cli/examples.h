#pragma once

#include <string>

namespace inflight::cli {

/// Turns "example:NAME", also after an '@', into the path of a file that comes with the program.
std::string with_example_path(const std::string& argument);

}  // namespace inflight::cli
