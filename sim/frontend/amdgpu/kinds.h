#pragma once

#include "op/program.h"

namespace inflight::amdgpu::kind {

constexpr FindingKind kLdsOutOfRange{"lds-out-of-range",
                                     "An access lies beyond the workgroup's allocation"};

constexpr FindingKind kKinds[] = {kLdsOutOfRange};

}  // namespace inflight::amdgpu::kind
