#pragma once

#include <functional>
#include <memory>

#include "config/settings.h"
#include "launch/request.h"
#include "model/simulate.h"
#include "replay/outcome.h"
#include "replay/timing.h"

namespace inflight::replay {

/// The request's config with its overrides. `target` serves if it names none.
config::Settings settings_for(const launch::Request& request, const std::string& target = {});

/// Chooses the chip, the kernel and the launch, and runs nothing yet.
Outcome bind(std::shared_ptr<const Input> input, const launch::Request& request);
/// Gives a bound outcome its verdict.
void add_check(Outcome& outcome, const check::Options& options);
/// The same, and returns what was executed, in the trace language.
std::string add_check_with_trace(Outcome& outcome, check::Options options);
/// Gives a bound outcome its verdict and, if every wave runs to its end, its profile.
void add_check_and_timing(Outcome& outcome, check::Options options,
                          const OnTimedProgress& on_progress = {},
                          const model::MemoryBinder* own_memory = nullptr);
}  // namespace inflight::replay
