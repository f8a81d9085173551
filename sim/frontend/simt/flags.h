#pragma once

#include "frontend/simt/wave.h"

namespace inflight::simt {

// Global words through which workgroups order one another. The first two functions emit
// `transfer`, and then what the wave's running instruction means for the flags that it touches.

/// Returns false, having done nothing, if the load reads no flag. A plain one does only if it
/// polls.
bool load_flags(Wave& wave, const LaneAccess& access, Transfer transfer);

/// An atomic, a store with a scope, or a plain store over words that are flags already.
void update_flags(Wave& wave, const LaneAccess& access, Transfer transfer);
/// Whether they are a word that some load with no scope polls.
bool is_plain_flag(const Wave& wave, const Footprint& bytes);

/// Unknown data has been written over `bytes`.
void lose_flags(Wave& wave, const Footprint& bytes);

}  // namespace inflight::simt
