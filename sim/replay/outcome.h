#pragma once

#include <memory>
#include <optional>

#include "check/result.h"
#include "config/machine.h"
#include "op/input.h"
#include "profile/profile.h"

namespace inflight::replay {

/// One launch of one kernel on one chip, and what has been found out about it.
struct Outcome {
  std::shared_ptr<const Input> input;
  std::shared_ptr<const Machine> machine;
  std::shared_ptr<const Program> program;
  check::Result result = {};
  std::optional<profile::Profile> profile = std::nullopt;
  /// The options that `--assume` chose.
  std::string assumed = {};
};

}  // namespace inflight::replay
