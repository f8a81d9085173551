#pragma once

#include "check/check.h"
#include "replay/outcome.h"

namespace inflight::cause {

/// Gives each race of a checked outcome the mend that serves most others too, tries the mends, and
/// puts advice in the source's units. If the outcome is timed, it also finds what the mends and any
/// bank conflicts cost. All this takes further replays, so it is for outcomes that someone will
/// read.
void diagnose(replay::Outcome& outcome, const check::Options& options);

}  // namespace inflight::cause
