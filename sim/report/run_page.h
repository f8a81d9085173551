#pragma once

#include <string>

#include "profile/excerpt.h"
#include "profile/line_tally.h"
#include "replay/outcome.h"

namespace inflight::report {

/// The listing with its stalls and findings and, if the outcome was timed, the timeline.
std::string run_page(const replay::Outcome& outcome, const profile::LineTally& tally,
                     const profile::Excerpt& excerpt);

}  // namespace inflight::report
