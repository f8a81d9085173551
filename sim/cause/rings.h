#pragma once

#include <span>

#include "cause/history.h"
#include "check/result.h"

namespace inflight::cause {

/// Blames the ring for each race on a slot that a copy refills before anyone has read the tile
/// in it. A stricter wait would hide such a race, and still lose the tile.
void blame_short_rings(std::span<check::Finding* const> findings, const History& history,
                       std::uint32_t waves_per_workgroup);

}  // namespace inflight::cause
