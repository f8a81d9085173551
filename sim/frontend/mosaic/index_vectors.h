#pragma once

#include "frontend/mosaic/module.h"

namespace inflight::mosaic {

/// Decides of which vectors the replay follows each lane: the short ones, and those of any length
/// that may become an index. The others are data or masks of data, and would only slow it down.
void choose_followed_lanes(Module& module);

}  // namespace inflight::mosaic
