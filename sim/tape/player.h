#pragma once

#include <memory>

#include "tape/lockstep.h"
#include "tape/tape.h"

namespace inflight::tape {

/// Yields the Ops of a whole tape again, but for what their transfers write. Every wave must have
/// been recorded to its End, and the tape must outlive the execution.
std::unique_ptr<Execution> play(const Tape& tape);
/// The same for a launch that has one cluster, of `cluster` workgroups, for each lockstep.
std::unique_ptr<Execution> play(const Tape& tape, std::vector<Lockstep> locksteps,
                                std::uint32_t cluster);

}  // namespace inflight::tape
