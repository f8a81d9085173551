#pragma once

#include <vector>

#include "check/clock.h"
#include "check/result.h"
#include "config/machine.h"

namespace inflight::check {

/// Finds each wait's loosest value: the least that any access allows which only it covers.
class WaitAdvice {
 public:
  explicit WaitAdvice(const Machine& machine) : machine_(machine) {}

  void ran(const Site& site, const Wait& wait);

  /// Whether an access that needs `done`, of `operation`, allows the wait behind `known` less
  /// than any access before it. If so, and if it cannot do without, call `restrict`.
  bool would_restrict(const Knowledge& known, Stamp done, OperationId operation) const {
    if (known.runner_up >= done.epoch || known.wait_site == Knowledge::kNoWait) return false;
    const Need need = need_of(known, done, operation);
    const std::optional<std::uint32_t>& loosest = waits_[need.wait].loosest;
    return !loosest || need.loosest - known.wait_count < *loosest - waits_[need.wait].value;
  }
  void restrict(const Knowledge& known, Stamp done, OperationId operation);

  /// In order of line.
  std::vector<WaitUse> waits() const;

 private:
  struct Need {
    std::size_t wait;
    std::uint32_t loosest;
  };

  std::size_t slot(std::uint32_t site, CounterId counter) const {
    return site * machine_.counters.size() + index_of(counter);
  }
  Need need_of(const Knowledge& known, Stamp done, OperationId operation) const {
    const Machine::Queue& queue = machine_.queues[*machine_.operations[operation].queue];
    const Epoch slack = queue.in_order ? known.epoch - done.epoch : 0;
    return {slot(known.wait_site, queue.counter),
            known.wait_count + static_cast<std::uint32_t>(slack)};
  }

  const Machine& machine_;
  std::vector<WaitUse> waits_;  // by slot; line 0 marks one that has not run
};

}  // namespace inflight::check
