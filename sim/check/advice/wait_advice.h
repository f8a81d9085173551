#pragma once

#include <vector>

#include "check/order/clock.h"
#include "check/result.h"
#include "check/shadow/access.h"
#include "config/machine.h"

namespace inflight::check {

/// Finds each wait's loosest value: the least that any access allows which only it covers.
class WaitAdvice {
 public:
  /// The most that one execution of a wait could have left in flight.
  struct Need {
    std::uint32_t site = 0;
    CounterId counter{};
    std::uint32_t value = 0;
    std::uint32_t loosest = 0;
  };

  explicit WaitAdvice(const Machine& machine) : machine_(machine) {}

  /// `is_checked` is false if the check does not follow all that the wait may guard.
  void ran(const Site& site, const Wait& wait, bool is_checked);

  /// Whether an access that needs `earlier` complete allows the wait behind `known` less
  /// than any access before it. If so, and if it cannot do without, call `restrict`.
  bool would_restrict(const Knowledge& known, const Access& earlier) const {
    if (known.runner_up >= earlier.done.epoch || known.wait_site == Knowledge::kNoWait)
      return false;
    return would_restrict(need_of(known, earlier));
  }
  bool would_restrict(const Need& need) const {
    return std::int64_t{need.loosest} - need.value < waits_[slot(need.site, need.counter)].slack();
  }
  void restrict(const Need& need, Guard guard);

  Need need_of(const Knowledge& known, const Access& earlier) const {
    const Machine::Queue& queue = machine_.queues[*earlier.queue(machine_)];
    const Epoch slack = queue.in_order ? known.epoch - earlier.done.epoch : 0;
    return {known.wait_site, queue.counter, known.wait_count,
            known.wait_count + static_cast<std::uint32_t>(slack)};
  }

  /// In order of line.
  std::vector<WaitUse> waits() const;

 private:
  std::size_t slot(std::uint32_t site, CounterId counter) const {
    return site * machine_.counters.size() + index_of(counter);
  }

  const Machine& machine_;
  std::vector<WaitUse> waits_;  // by slot; line 0 marks one that has not run
};

}  // namespace inflight::check
