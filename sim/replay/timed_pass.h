#pragma once

#include <functional>
#include <optional>

#include "config/machine.h"
#include "model/simulate.h"
#include "op/program.h"
#include "profile/line_tally.h"
#include "profile/profile.h"
#include "profile/timeline.h"
#include "replay/margins.h"
#include "replay/outcome.h"

namespace inflight::replay {

struct Timing {
  profile::Profile profile;
  std::map<std::size_t, std::int64_t> margins;  ///< As a MarginWatch gives them.
};

/// Runs the model in a child process, since SystemC elaborates only once in each. Returns nothing
/// if some wave never ended. `on_progress` is called in the child, with the workgroups that have
/// ended and the cycle.
std::optional<Timing> run_timed_pass(
    const Launch& launch, Execution& execution, const Machine& machine,
    const std::function<void(std::uint32_t, Cycle)>& on_progress = {},
    const model::Options& options = {}, MarginWatch* watch = nullptr);

/// Runs the model once more, for `timelines` of the first `workgroups`: a run that is not watched
/// then pays nothing for them. A process can do so only once, so call it within run_in_child.
profile::LineTally watch_timed_pass(const Outcome& outcome, std::uint32_t workgroups,
                                    const std::vector<profile::Timeline*>& timelines,
                                    const model::VcdSink& vcd = {});

}  // namespace inflight::replay
