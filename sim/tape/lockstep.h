#pragma once

#include <vector>

#include "tape/tape.h"

namespace inflight::tape {

/// Clusters, each by its first workgroup, whose waves run the same Ops at other global addresses.
/// The first is played, and the others are its companions.
using Lockstep = std::vector<WorkgroupIndex>;

/// Gathers the clusters of a launch in locksteps of up to `size`, in the order in which they start.
/// Clusters go round `partitions`, and so do the locksteps, each of which keeps to one.
std::vector<Lockstep> form_locksteps(const Tape& tape, const Launch& launch, std::uint32_t size,
                                     std::uint32_t partitions);

}  // namespace inflight::tape
