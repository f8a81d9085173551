#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace inflight::cli {

/// The whole program. `arguments` are those after its name.
ExitStatus run(const std::vector<std::string>& arguments, const Console& console);

}  // namespace inflight::cli
