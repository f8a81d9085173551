#pragma once

#include <string>

#include "replay/set_outcome.h"
#include "report/style.h"

namespace inflight::report {

/// What the text lists in full.
struct Detail {
  bool every_wait = false;
  bool every_finding = false;
};

/// Causes as a compiler prints its errors, the verdict, the profile if there is one, the advice and
/// the caveats.
std::string text_report(const replay::SetOutcome& outcomes, const Style& style, Detail detail = {});
std::string text_report(const replay::Outcome& outcome, const Style& style);

// The parts of that, in order.
std::string causes_text(const replay::SetOutcome& outcomes, const Style& style);
std::string verdict_text(const replay::SetOutcome& outcomes, const Style& style);
std::string figures_text(const replay::SetOutcome& outcomes, bool every_wait);
std::string caveats_text(const replay::SetOutcome& outcomes);

}  // namespace inflight::report
