#pragma once

#include "check/access.h"
#include "check/findings.h"
#include "check/wait_advice.h"
#include "check/wave_order.h"
#include "check/wording.h"

namespace inflight::check {

/// Rules on pairs of conflicting accesses: the shadows find the pairs, and this says what they
/// mean.
class Judge {
 public:
  Judge(const Machine& machine, const Wording& wording, Findings& findings, WaitAdvice& advice)
      : machine_(machine), wording_(wording), findings_(findings), advice_(advice) {}

  /// `wave` is issuing `later`. Returns whether it knows `earlier` to be complete.
  bool memory(const Touch& earlier, const Touch& later, const WaveOrder& wave) {
    const Knowledge& known = wave.clock()[earlier.access.done.component];
    if (known.epoch < earlier.access.done.epoch) {
      report(earlier, later, wave);
      return false;
    }
    if (advice_.would_restrict(known, earlier.access.done, earlier.access.operation) &&
        ruling(earlier, later, wave).severity >= Severity::incomplete) {
      advice_.restrict(known, earlier.access.done, earlier.access.operation);
    }
    return true;
  }

  /// `user` reads or overwrites a register that `load` fills. Returns whether the load is complete.
  bool registers(const Access& load, const Op& user, unsigned number, bool overwrites,
                 const WaveOrder& wave);

 private:
  struct Ruling {
    std::string_view kind;
    Severity severity = Severity::ignored;
  };

  /// What it would mean if `earlier` were not complete.
  Ruling ruling(const Touch& earlier, const Touch& later, const WaveOrder& wave) const;
  const Machine::Rule* rule_for(const Access& earlier, const Touch& later,
                                const WaveOrder& wave) const;
  void report(const Touch& earlier, const Touch& later, const WaveOrder& wave);

  const Machine& machine_;
  const Wording& wording_;
  Findings& findings_;
  WaitAdvice& advice_;
};

}  // namespace inflight::check
