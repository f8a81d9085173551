#pragma once

#include "check/check.h"
#include "check/foresight.h"

namespace inflight::check {

struct PassOutcome {
  Result result;
  Foresight foresight;
  /// The pass stopped early, because it had dropped reads of a buffer that turned out to be
  /// written.
  bool spoiled = false;

  /// Whether a pass that was given `given` has nothing to tell another.
  bool settles(const Foresight& given) const {
    return !spoiled && foresight.late_signals == given.late_signals;
  }
};

/// Runs every wave once, in an order that does not depend on time.
PassOutcome run_pass(const Program& program, const Machine& machine, const Options& options,
                     const Foresight& foresight);

}  // namespace inflight::check
