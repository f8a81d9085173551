#pragma once

#include <map>
#include <set>

#include "check/advice/wait_advice.h"
#include "check/findings/findings.h"
#include "check/findings/wording.h"
#include "check/order/upkeep.h"
#include "check/order/wave_order.h"
#include "check/shadow/access.h"

namespace inflight::check {

/// Rules on pairs of conflicting accesses: the shadows find the pairs, and this says what they
/// mean.
class Judge {
 public:
  Judge(const Machine& machine, const Wording& wording, Findings& findings, WaitAdvice& advice,
        Doubts& unsettled);

  /// Must see each transfer.
  void issued(const Access& access, const WaveOrder& wave) { upkeep_.note(access, wave); }
  const Upkeep& upkeep() const { return upkeep_; }
  /// Tells the advice that the two accesses need `operation` to be complete.
  void rely_on(const Access& operation, const Touch& earlier, const Touch& later,
               const WaveOrder& wave);
  /// Whether an operation that rules go `through` has completed `earlier`.
  bool is_drained(const Access& earlier, const Access& later, const WaveOrder& wave) const {
    return drain_of(earlier, SpaceId::global, later, wave).second != nullptr;
  }

  /// `wave` is issuing `later`. Returns whether it knows `earlier` to be complete.
  bool memory(const Touch& earlier, const Touch& later, const WaveOrder& wave) {
    const Knowledge& known = wave.clock()[earlier.access.done.component];
    if (known.epoch < earlier.access.done.epoch) {
      report(earlier, later, wave);
      return false;
    }
    if (advice_.would_restrict(known, earlier.access)) {
      restrict(known, earlier, later, wave);
    }
    return true;
  }

  /// For an `earlier` that is complete: whether a rule wants a fence between the two, and finds
  /// none.
  bool lacks_fence(const Access& earlier, const Access& later, const WaveOrder& wave) const {
    return (needs_fence_after_[later.operation] >> index_of(earlier.operation) & 1) != 0 &&
           wave.clock()[earlier.done.component].fenced < earlier.done.epoch;
  }
  void report_unfenced(const Touch& earlier, const Touch& later);
  /// `user` reads or overwrites a register that `load` fills. Returns whether the load is complete.
  bool registers(const Access& load, const Op& user, unsigned number, bool overwrites,
                 const WaveOrder& wave);

  /// `user` touches a register that `hold` may not be done with. `whole` is the completion of the
  /// same instruction, if a counter tells of that. Returns whether the register is safe.
  bool held_register(const Access& hold, const std::optional<Access>& whole, const HeldUse& use,
                     const WaveOrder& wave);
  /// How many pairs could conflict, for all that is known of their addresses.
  std::uint64_t doubts() const { return doubts_; }

  /// Two copies were no race because they have one source, which they may not in another workgroup.
  bool has_compared_sources() const { return has_compared_sources_; }
  bool is_due_at_exit(OperationId operation) const {
    return (due_at_exit_ >> index_of(operation) & 1) != 0;
  }
  /// `wave`, which issued `earlier`, ends at `end`.
  void exit(const Touch& earlier, const Site& end, const WaveOrder& wave);

 private:
  struct Ruling {
    std::string_view kind;
    Severity severity = Severity::ignored;
    bool transitive = false;
  };

  static Ruling ruling_by(const Machine::Rule& rule);
  /// What it would mean if `earlier` were not complete.
  Ruling ruling(const Touch& earlier, const Touch& later, const WaveOrder& wave) const;
  const Machine::Rule* rule_for(const Touch& earlier, const Touch& later,
                                const WaveOrder& wave) const;
  /// Whether they are two writes whose terms could yet show that they agree.
  static bool could_be_equal(const Touch& earlier, const Touch& later);
  bool may_be_stale(const Access& copy) const;
  /// Whether, once the user has had a say, it keeps the verdict from being clean.
  bool matters(const Ruling& ruling) const;
  Guard guard_of(const Touch& earlier, const Touch& later) const;
  void restrict(const Knowledge& known, const Touch& earlier, const Touch& later,
                const WaveOrder& wave);
  /// What the wait that failed to cover `earlier` should have been, if that is news.
  std::optional<WaitAdvice::Need> shortfall(const Access& earlier, const WaveOrder& wave) const;
  /// The same for the wait that did cover it, if one did.
  std::optional<WaitAdvice::Need> need_of(const Access& earlier, const WaveOrder& wave) const;
  void report(const Touch& earlier, const Touch& later, const WaveOrder& wave);
  bool comes_later_in_code(const Access& first, const Access& second, const WaveOrder& wave) const;
  void report_race(const Ruling& verdict, const Touch& earlier, const Touch& later,
                   const WaveOrder& wave);
  std::pair<const Machine::Rule*, const Access*> drain_of(const Access& earlier, SpaceId space,
                                                          const Access& later,
                                                          const WaveOrder& wave) const;
  /// For two atomic accesses to global memory. Nothing if they conflict as plain ones do.
  std::optional<Ruling> ruling_on_atomics(const Access& earlier, const Access& later,
                                          const WaveOrder& wave) const;
  /// Returns false, having done nothing, unless a drain lies between the two.
  bool report_drained(const Touch& earlier, const Touch& later, const WaveOrder& wave);
  void report_doubt(const Touch& earlier, const Touch& later);

  const Machine& machine_;
  const Wording& wording_;
  Findings& findings_;
  WaitAdvice& advice_;
  Doubts& unsettled_;
  Upkeep upkeep_;
  IdVector<OperationId, std::uint64_t> needs_fence_after_;  // sets of operations
  std::uint64_t due_at_exit_ = 0;
  std::uint64_t doubts_ = 0;
  mutable bool has_compared_sources_ = false;
  std::set<const Machine::Rule*> warned_of_;
  /// By wave, the step of its latest copy whose global source was overwritten while it flew.
  std::map<WaveIndex, Epoch> stale_until_;
};

}  // namespace inflight::check
