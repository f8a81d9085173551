#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "model/dispatcher.h"
#include "model/unit/sequencer.h"

namespace inflight::model {

/// What all the units of a run share.
struct Context {
  const Machine& machine;
  const Launch& launch;
  std::uint32_t workgroups_per_unit;
  Cycle run_ahead;
  Execution& execution;
  Timebase& timebase;
  Transactions& transactions;
  IdVector<SpaceId, BankCosts>& bank_costs;
  SignalHub& hub;
  Links& links;
  BarrierUnit::Directory& barrier_units;
  Listener& listener;
  StallSums* sums;
};

/// One unit. Its single process interleaves its waves and the messages of its inbox, earliest
/// first. It runs ahead of SystemC time as far as no message can still come, so how far changes
/// nothing.
class ComputeUnit final : public TimedModule, private Waker, private Dispatcher::Unit {
 public:
  struct Place {
    std::uint32_t index;   ///< Dense, over all devices.
    std::uint32_t number;  ///< On its device.
    Dispatcher& dispatcher;
    Levels& levels;
    bool is_observed;
  };

  ComputeUnit(const sc_core::sc_module_name& name, const Context& context, const Place& place);

  void report() const;

 private:
  /// Room for one workgroup.
  struct Slot {
    WorkgroupIndex workgroup = 0;
    Cycle begin = 0;
    Cycle end = 0;
    std::uint32_t live_waves = 0;
  };
  using Streams = std::vector<std::unique_ptr<Stream>>;

  Cycle run(Cycle now) override;
  void run_turn(Wave& wave);
  Cycle next_turn() const {
    return interrupted_ != nullptr ? interrupted_->time : ready_.next_time();
  }

  void receive(WorkgroupIndex workgroup, Cycle time) override;
  void start_workgroup(WorkgroupIndex workgroup, Cycle time);
  void end_wave(Wave& wave);
  void wake(Wave& wave, Cycle time, std::int64_t value, const Issue& by) override;
  void answer(Wave& wave, Cycle time, std::int64_t value, const Issue& by) override;
  void retry(Wave& wave, Cycle now) override;

  const Context& context_;
  Place place_;
  Inbox inbox_;
  std::vector<Simd> simds_;
  Scratchpads scratchpads_;
  Engines engines_;
  CounterFile counters_;
  BarrierUnit barriers_;
  TransferTracker transfers_;
  Sequencer sequencer_;

  std::deque<Streams> arriving_;
  std::vector<Slot> slots_;
  std::deque<Wave> waves_;
  ShortAgenda<Wave> ready_;
  /// A wave that has paused although no other is due before it. It keeps its turn, as it would have
  /// with a longer run-ahead.
  Wave* interrupted_ = nullptr;
  std::uint32_t resident_ = 0;
  Cycle full_since_ = 0;
  Residency residency_;
};

}  // namespace inflight::model
