#pragma once

#include <optional>
#include <string>

#include "replay/outcome.h"

namespace inflight::report {

/// The cycles that waves spent blocked in a wait, if the outcome was timed.
std::optional<Cycle> stall_cycles(const check::WaitUse& wait, const replay::Outcome& outcome);

/// A table of waits: every one, or else the few of a clean outcome that most need loosening.
std::string advice_text(const replay::Outcome& outcome, bool every_wait);

}  // namespace inflight::report
