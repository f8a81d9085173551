#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "check/result.h"
#include "config/machine.h"
#include "op/program.h"

namespace inflight::tape {
class Tape;
}

namespace inflight::check {

struct Options {
  /// A workgroup that runs more instructions than this is taken to loop for ever.
  std::uint64_t instruction_limit = 100'000'000;
  /// The check gives up once it has had to keep track of more global memory than this.
  std::uint64_t tracked_bytes_limit = std::uint64_t{64} << 30;
  /// Severities that replace a kind's own.
  std::map<std::string, Severity, std::less<>> severities = {};
  /// If not 0, the seed of a random interleaving of the waves. The verdict does not depend on it.
  std::uint32_t shuffle = 0;
  /// Called now and then with the workgroups that have ended and the instructions that have run.
  std::function<void(std::uint32_t, std::uint64_t)> on_progress = {};
  /// Sees every Op of one whole pass.
  std::function<void(WaveIndex, const Op&)> on_op = {};
  /// Records the last pass.
  tape::Tape* tape = nullptr;
};

/// Finds what the architecture does not order. Time plays no part.
Result check(const Program& program, const Machine& machine, const Options& options = {});

}  // namespace inflight::check
