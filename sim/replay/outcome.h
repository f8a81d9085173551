#pragma once

#include <memory>
#include <optional>

#include "check/result.h"
#include "config/machine.h"
#include "launch/request.h"
#include "op/input.h"
#include "profile/profile.h"

namespace inflight::tape {
class Tape;
}

namespace inflight::replay {

/// A value that `--assume` chose.
struct Assumption {
  launch::Option option;
  /// It decides a branch, rather than an address.
  bool steers = false;
};

/// One launch of one kernel on one chip, and what has been found out about it.
struct Outcome {
  std::shared_ptr<const Input> input;
  std::shared_ptr<const Machine> machine;
  std::shared_ptr<const Program> program;
  check::Result result = {};
  std::optional<profile::Profile> profile = std::nullopt;
  /// What `program` was bound to. That machine is another if the launch is on a coprocessor.
  LaunchOptions options = {};
  std::shared_ptr<const Machine> chip = nullptr;
  std::vector<Assumption> assumptions = {};
  /// Of `program`, if the check recorded all of it.
  std::shared_ptr<const tape::Tape> tape = nullptr;
  bool hangs_in_model = false;
  /// It was timed with a memory of the user's, so the built-in one gives no time to compare.
  bool has_own_memory = false;

  /// As in the request.
  bool is_exact = false;
  /// The keys of `--set` that change nothing on the chip.
  std::vector<std::string> idle_keys = {};

  /// The options that `--assume` chose.
  std::string assumed() const;
  /// The same kernel on the same chip, for another launch. Throws InputError.
  std::shared_ptr<const Program> bind(LaunchOptions other) const;
};

}  // namespace inflight::replay
