#pragma once

#include <vector>

#include "config/machine.h"
#include "model/observed_module.h"
#include "model/unit/outstanding.h"
#include "op/op.h"

namespace inflight::model {

/// The counters of a unit's waves. An observed one has a port for each counter of each wave slot.
class CounterFile final : public ObservedModule {
 public:
  using Entry = Outstanding::Entry;

  CounterFile(const sc_core::sc_module_name& name, Timebase& timebase, const Machine& machine,
              std::uint32_t observed_slots);

  void reset(std::uint32_t slot);
  /// When a transfer of that weight would not overflow the counter.
  Entry room_for(std::uint32_t slot, CounterId counter, std::uint32_t weight) const {
    return waves_[slot].counters[counter].room_for(weight);
  }
  Entry wait(std::uint32_t slot, const Wait& wait) const {
    return waves_[slot].counters[wait.counter].at_most(wait.count);
  }

  /// Counts an operation. If it is done at kNever, `settle` must follow, with the number returned.
  std::uint64_t count(std::uint32_t slot, CounterId counter, std::uint32_t weight,
                      const Entry& done);
  void settle(std::uint32_t slot, CounterId counter, std::uint32_t weight, std::uint64_t group,
              const Entry& done);
  void commit(std::uint32_t slot, CounterId counter, const Issue& issue);

  /// Whether a counter with a `hold` counts at all. An interlock stalls the wave only where it
  /// must, and the ready times of registers see to that.
  bool is_raised(std::uint32_t slot, CounterId counter) const {
    return machine_.counters[counter].guard <= Machine::Counter::Guard::replay ||
           (waves_[slot].unlocked >> index_of(counter) & 1) != 0;
  }
  /// Raises such a counter. Its hold runs from the time given.
  void hold(std::uint32_t slot, CounterId counter, Entry from);
  void set(std::uint32_t slot, const Interlock& interlock);

  std::vector<Fill> fills(std::uint32_t slot) const;

 private:
  struct Group {
    Entry last;  // of its members so far, and once it is committed of that too
    std::uint32_t open = 0;
  };
  /// A group completes after all before it. These are the ones whose time is not known; the last
  /// has not been committed.
  struct Groups {
    std::uint64_t first = 0;
    std::vector<Group> unsettled = std::vector<Group>(1);
  };
  struct WaveCounters {
    IdVector<CounterId, Outstanding> counters;
    IdVector<CounterId, Groups> groups;
    /// Bit n is set while the interlock of counter n is off.
    std::uint64_t unlocked = 0;
  };

  void raise(std::uint32_t slot, CounterId counter, std::uint32_t weight, Cycle now,
             const Entry& done);
  void lower(std::uint32_t slot, CounterId counter, std::uint32_t weight, const Entry& done);
  void settle_groups(std::uint32_t slot, CounterId counter);
  std::size_t port_of(std::uint32_t slot, CounterId counter) const {
    return slot * machine_.counters.size() + index_of(counter);
  }

  const Machine& machine_;
  std::vector<WaveCounters> waves_;
};

}  // namespace inflight::model
