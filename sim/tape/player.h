#pragma once

#include <memory>

#include "tape/tape.h"

namespace inflight::tape {

/// Yields the Ops of a whole tape again, but for what their transfers write. Every wave must have
/// been recorded to its End, and the tape must outlive the execution.
std::unique_ptr<Execution> play(const Tape& tape);

}  // namespace inflight::tape
