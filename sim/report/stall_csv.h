#pragma once

#include <string>

#include "profile/line_tally.h"
#include "replay/outcome.h"

namespace inflight::report {

/// A record for each line that ran, under the column names of rocprofv3's thread trace. The outcome
/// must have a profile.
std::string stall_csv(const replay::Outcome& outcome, const profile::LineTally& tally);

}  // namespace inflight::report
