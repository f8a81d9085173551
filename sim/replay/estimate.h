#pragma once

#include <optional>

#include "config/machine.h"
#include "profile/profile.h"
#include "tape/lockstep.h"

namespace inflight::replay {

/// A smaller chip and launch that stand for the real ones. Each of its workgroups also makes the
/// requests of those that it stands for, so the caches and the memory have their whole load.
struct Sample {
  std::uint32_t one_in = 1;
  Machine machine;
  Launch launch;
  std::vector<tape::Lockstep> locksteps;
};

/// `work` is that of timing the whole launch, in instructions. Nothing if too few workgroups are
/// alike.
std::optional<Sample> choose_sample(const tape::Tape& tape, const Launch& launch,
                                    const Machine& machine, std::uint64_t work);

/// Makes the sums of a sample's profile those of the whole chip.
void scale_up(profile::Profile& profile, std::uint32_t one_in);

}  // namespace inflight::replay
