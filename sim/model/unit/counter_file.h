#pragma once

#include <systemc>
#include <vector>

#include "config/machine.h"
#include "model/unit/outstanding.h"

namespace inflight::model {

/// The counters of a unit's waves, and each wave's queues into the engines.
/// A transfer's completion time is known at issue, so a wait is a look-up and needs no event.
class CounterFile : public sc_core::sc_module {
 public:
  /// Why, and until when, a transfer cannot issue.
  struct Hold {
    Outstanding::Entry until;
    Cause cause = Cause::queue_full;
    std::uint8_t row = 0;
  };

  CounterFile(const sc_core::sc_module_name& name, const Machine& machine)
      : sc_module(name), machine_(machine) {}

  void reset(std::uint32_t slot);
  Hold room_for(std::uint32_t slot, const Transfer& transfer) const;
  /// Returns when the transfer reports completion, which its order may delay beyond `done`.
  Cycle issue(std::uint32_t slot, const Transfer& transfer, Cycle now, Outstanding::Entry done);
  /// The transfer, of an operation with `reads_as`, has read its source at `read`.
  void note_source_read(std::uint32_t slot, const Transfer& transfer, Cycle now,
                        Outstanding::Entry read);
  /// Raises a counter with a `hold`, which runs from the time given.
  void hold(std::uint32_t slot, QueueId queue, Cycle now, Outstanding::Entry from);
  void set(std::uint32_t slot, const Interlock& interlock);
  void commit(std::uint32_t slot, CounterId counter, Cycle now);
  Outstanding::Entry wait(std::uint32_t slot, const Wait& wait) const {
    return waves_[slot].counters[wait.counter].at_most(wait.count);
  }
  Cycle latest_done(std::uint32_t slot, OperationId operation) const {
    return waves_[slot].operation_done[operation];
  }
  Outstanding::Entry all_done(std::uint32_t slot) const { return waves_[slot].last; }

  std::vector<Fill> counter_fills(std::uint32_t slot) const { return fills(waves_[slot].counters); }
  std::vector<Fill> queue_fills(std::uint32_t slot) const {
    return fills(waves_[slot].engine_queues);
  }

 private:
  struct WaveCounters {
    IdVector<CounterId, Outstanding> counters;
    IdVector<EngineId, Outstanding> engine_queues;
    IdVector<QueueId, Cycle> order_done;
    IdVector<OperationId, Cycle> operation_done;
    /// For a counter of groups, the last to complete of all the operations so far.
    IdVector<CounterId, Outstanding::Entry> last_in_groups;
    Outstanding::Entry last;
    /// Bit n is set while the interlock of counter n is off.
    std::uint64_t unlocked = 0;
  };

  bool is_raised(const WaveCounters& wave, CounterId counter) const;

  Cycle count(WaveCounters& wave, QueueId queue, std::uint32_t weight, Cycle now,
              Outstanding::Entry done) const;
  static std::vector<Fill> fills(const std::vector<Outstanding>& all);

  const Machine& machine_;
  std::vector<WaveCounters> waves_;
};

}  // namespace inflight::model
