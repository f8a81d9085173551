#pragma once

#include "frontend/mosaic/core.h"

/// Semaphores that are inputs or outputs, so that a DMA starts in one kernel and ends in another.
namespace inflight::mosaic {

/// Must see each Op that a core makes.
void count_signals(Core& core, const Op& op);
/// Call before a wait. What the kernel has not signalled itself, an earlier one has: by a DMA that
/// writes `data` or, if the wait is for its sending, reads it.
void inherit_shortfall(Core& core, const View& semaphore, std::int64_t amount, const View* data,
                       bool is_sent);
/// Puts in flight those that earlier passes have found.
void start_inherited_dmas(Core& core);

}  // namespace inflight::mosaic
