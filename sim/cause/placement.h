#pragma once

#include <span>

#include "cause/history.h"
#include "check/result.h"

namespace inflight::cause {

/// Moves the mends of races that need a wait, a barrier or a fence to as few lines as it can. Each
/// race has a stretch of one wave in which its edit may stand, and the line that lies in most
/// stretches is chosen first.
void place_mends(std::span<check::Finding* const> findings, const History& history,
                 const Machine& machine);

}  // namespace inflight::cause
