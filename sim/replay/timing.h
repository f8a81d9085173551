#pragma once

#include <functional>

#include "check/check.h"
#include "replay/outcome.h"

namespace inflight::model {
struct MemoryBinder;
}

namespace inflight::replay {

/// Hears the workgroups that have ended, and the cycle.
using OnTimedProgress = std::function<void(std::uint32_t, Cycle)>;

/// Gives a checked outcome its profile, and its hazards their margins: from its tape, or else
/// by interpreting it again.
void add_timing(Outcome& outcome, const OnTimedProgress& on_progress = {},
                const model::MemoryBinder* own_memory = nullptr);

/// The cycles of something like a timed outcome. Nothing if that would take long, or never ends.
std::optional<Cycle> cycles_instead(const Outcome& outcome, const Program& program,
                                    const Machine& machine);

/// Where bank conflicts may matter, finds what they cost.
void add_cost_of_conflicts(Outcome& outcome);

/// Throws InputError if `--grid full` reaches beyond the data, so that its time would mean nothing.
void require_work_for_all(const Outcome& outcome, check::Options options);

}  // namespace inflight::replay
