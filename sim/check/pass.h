#pragma once

#include "check/check.h"
#include "check/order/prior_pass_facts.h"

namespace inflight::check {

struct PassOutcome {
  Result result;
  PriorPassFacts facts;
  /// The pass lacked something from its start, such as the reads of a buffer that turned out to be
  /// written.
  bool needs_restart = false;

  /// Whether a pass that was given `given` has nothing to tell another.
  bool settles(const PriorPassFacts& given) const {
    return !needs_restart && facts.late_signals == given.late_signals;
  }
};

/// Runs every wave once, in an order that does not depend on time.
PassOutcome run_pass(const Program& program, const Machine& machine, const Options& options,
                     const PriorPassFacts& facts, Schedule schedule);

}  // namespace inflight::check
