#pragma once

#include <string>

#include "report/style.h"
#include "sweep/answer.h"

namespace inflight::sweep {

/// The table, the comparison with the baseline, the recommendations and the caveats.
std::string text_of(const Answer& answer, const report::Style& style);
/// What that text says under its tables, without colour.
std::string conclusions_of(const Answer& answer);

/// The JSON and CSV that docs/sweeps.md promises. Fields may be added, but never changed.
std::string json_of(const Answer& answer);
std::string csv_of(const Answer& answer);

constexpr std::size_t kMaxPagePoints = 10'000;
/// A page of charts, drawn from the JSON.
std::string html_of(const Answer& answer);

}  // namespace inflight::sweep
