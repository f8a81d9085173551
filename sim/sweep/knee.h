#pragma once

#include <optional>
#include <span>

#include "sweep/answer.h"

namespace inflight::sweep {

/// Whether some of `rows` are timed and differ only in `column`, and all that so differ have one
/// result.
bool changes_nothing(const Answer& answer, std::size_t column, std::span<const std::size_t> rows);

/// Of the fully checked ones among `rows`, that with the smallest value in `column` which comes
/// within Knee::kTolerance of the fastest. If there is none, it says why.
Knee find_knee(const Answer& answer, std::size_t column, std::string among,
               std::span<const std::size_t> rows);

/// Says why values beyond a knee do not pay. `rows` are those among which it was found.
void explain(Knee& knee, const Answer& answer, std::span<const std::size_t> rows);

}  // namespace inflight::sweep
