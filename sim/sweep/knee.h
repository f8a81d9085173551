#pragma once

#include <optional>
#include <span>

#include "sweep/answer.h"

namespace inflight::sweep {

/// Of the clean ones among `rows`, that with the smallest value in `column` which comes within
/// Knee::kTolerance of the fastest.
std::optional<std::size_t> knee_row(const Answer& answer, std::size_t column,
                                    std::span<const std::size_t> rows);

/// Says why values beyond a knee do not pay. `rows` are those among which it was found.
void explain(Knee& knee, const Answer& answer, std::span<const std::size_t> rows);

}  // namespace inflight::sweep
