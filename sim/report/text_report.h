#pragma once

#include <string>

#include "replay/survey.h"
#include "report/style.h"

namespace inflight::report {

/// Findings as a compiler prints them, the verdict, the profile if there is one, the advice and
/// the caveats.
std::string text_report(const replay::Survey& survey, const Style& style, bool every_wait = false);
std::string text_report(const replay::Outcome& outcome, const Style& style);

/// Only the findings, or only the caveats.
std::string findings_text(const replay::Survey& survey, const Style& style);
std::string caveats_text(const replay::Survey& survey);

}  // namespace inflight::report
