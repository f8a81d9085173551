#pragma once

#include "cli/command.h"
#include "replay/plan.h"

namespace inflight::cli {

/// The flags of a replay, with lists of values and `--all-kernels`.
std::vector<Flag> plan_flags(replay::Plan& plan);

}  // namespace inflight::cli
