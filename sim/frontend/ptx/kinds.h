#pragma once

#include "op/program.h"

namespace inflight::ptx::kind {

constexpr FindingKind kBarrierReinit{"barrier-reinit",
                                     "A barrier that is still valid is initialised again"};
constexpr FindingKind kTensorFence{
    "tensor-fence", "A fence is missing between a barrier and an operation on tensor memory"};
constexpr FindingKind kWgmmaFence{"wgmma-fence",
                                  "A matrix instruction lacks the fence that orders its registers"};

constexpr FindingKind kRelaxedWait{
    "relaxed-wait", "A relaxed wait has no acquiring fence after it, and is checked as if it had"};

constexpr FindingKind kOtherLane{
    "other-lane", "A thread uses the bytes of a copy that only another thread has waited for"};

constexpr FindingKind kKinds[] = {kBarrierReinit, kOtherLane, kRelaxedWait, kTensorFence,
                                  kWgmmaFence};

}  // namespace inflight::ptx::kind
