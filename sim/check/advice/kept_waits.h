#pragma once

#include "check/result.h"

namespace inflight::check {

/// Advice is a stronger claim than a verdict, so this takes back what the replay cannot support. A
/// wait is loosened no further than what it could guard in the result's outlines: fences, signals,
/// callers, and paths or waves that were not replayed. Call it once every launch has been merged.
void keep_unchecked_waits(Result& result);

/// Adds those of the launch's outlines that the total lacks.
void add_outlines(Result& total, const Result& launch);

}  // namespace inflight::check
