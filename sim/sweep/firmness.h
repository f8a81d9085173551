#pragma once

#include "sweep/answer.h"
#include "sweep/executor.h"

namespace inflight::sweep {

/// Says of the recommended depths whether they hold when the config's estimated values are moved by
/// up to `spread`, a share. `points` are those of the answer's rows.
void add_firmness(Answer& answer, std::span<const Point> points, const Executor& executor,
                  double spread);

}  // namespace inflight::sweep
