#pragma once

#include "config/machine.h"
#include "op/program.h"
#include "profile/profile.h"

namespace inflight::profile {

/// Turns the cycles of a profile into times.
void add_seconds(Profile& profile, const Launch& launch, const Machine& machine);

}  // namespace inflight::profile
