#pragma once

#include <string>

#include "replay/outcome.h"
#include "report/style.h"

namespace inflight::report {

/// Findings as a compiler prints them, the verdict, the profile if there is one, and the caveats.
std::string text_report(const replay::Outcome& outcome, const Style& style);

}  // namespace inflight::report
