#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "launch/launch_set.h"
#include "replay/outcome.h"

namespace inflight::replay {

/// What remains of one launch once its result has joined the others.
struct LaunchSummary {
  std::string kernel;
  std::string options;
  /// The options that `--assume` chose.
  std::string assumed;
  check::Verdict verdict = check::Verdict::clean;
  std::uint64_t instructions = 0;
  std::optional<Cycle> cycles = std::nullopt;
  /// With the waits loosened.
  std::optional<Cycle> loosened_cycles = std::nullopt;
};

/// What some launches of one input came to.
struct SetOutcome {
  /// Its result covers them all. Its program and profile are those of the first of the gravest.
  Outcome whole;
  std::vector<LaunchSummary> launches;
  /// The launch whose program and profile `whole` has.
  std::size_t shown = 0;

  /// "--kernel gemm --arg K=128": the options that pick out one launch.
  std::string name_of(std::size_t launch) const;
};

/// Gives a bound outcome its result.
using Examine = std::function<void(Outcome&, const check::Options&)>;

/// Replays each launch, by default with the check alone. Of several kernels, one that is refused
/// is `incomplete`, unless they all are.
SetOutcome replay_set(const std::shared_ptr<const Input>& input, const launch::LaunchSet& set,
                      const Examine& examine = {});
/// The outcome of a set of one launch.
SetOutcome as_set(Outcome outcome);

}  // namespace inflight::replay
