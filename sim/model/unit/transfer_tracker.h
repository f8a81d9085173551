#pragma once

#include <boost/intrusive/slist.hpp>
#include <vector>

#include "model/pool.h"
#include "model/signal_hub.h"
#include "model/unit/barrier_unit.h"
#include "model/unit/counter_file.h"
#include "model/unit/dma_engine.h"

namespace inflight::model {

using Engines = IdVector<EngineId, std::vector<std::unique_ptr<DmaEngine>>>;

/// Follows each transfer of a unit from its issue to all that its completion sets off: counters,
/// queue slots, registers, barriers and semaphores. One that stays on the unit has its time at
/// once. Any other is open until its engine has heard back.
class TransferTracker final : public DmaEngine::Owner {
 public:
  using Entry = Outstanding::Entry;

  /// Why, and until when, a wave cannot go on. That is kNever while it depends on an open transfer.
  struct Hold {
    Entry until;
    Cause cause = Cause::queue_full;
    std::uint8_t row = 0;
  };

  struct Wiring {
    std::uint32_t unit;
    const Machine& machine;
    const Launch& launch;
    Engines& engines;
    CounterFile& counters;
    BarrierUnit& barriers;
    SignalHub& hub;
    Listener& listener;
  };

  explicit TransferTracker(const Wiring& wiring);

  void admit(Wave& wave);
  Hold room_for(const Wave& wave, const Transfer& transfer) const;
  /// Returns when the registers that it writes are ready, or a ticket for that.
  Cycle issue(Wave& wave, const Transfer& transfer);
  /// The time behind a ticket, or kNever.
  Cycle redeem(const Wave& wave, Cycle ticket) const;
  /// Makes the arrival once the wave's latest transfer of `arrival.after` is complete.
  void arrive_after(const Wave& wave, const Arrive& arrival);
  Entry all_done(const Wave& wave) const;
  std::vector<Fill> queue_fills(const Wave& wave) const;

 private:
  /// An open transfer, or one that must report its completion after an open one.
  struct Pending : DmaEngine::Job,
                   boost::intrusive::slist_base_hook<
                       boost::intrusive::link_mode<boost::intrusive::normal_link>> {
    Wave* wave = nullptr;
    Entry done;
    std::uint64_t number = 0;
    std::uint64_t group = 0;
    std::uint64_t reader_group = 0;
    Cycle ticket = 0;
    std::vector<std::pair<Arrive, Issue>> arrivals;
  };
  struct Order {
    Cycle latest = 0;
    boost::intrusive::slist<Pending, boost::intrusive::cache_last<true>> unreported;
  };
  struct Latest {
    Cycle done = 0;
    Pending* pending = nullptr;
  };
  struct WaveState {
    Wave* wave = nullptr;
    IdVector<EngineId, Outstanding> slots;
    IdVector<QueueId, Order> orders;
    IdVector<OperationId, Latest> latest;
    Entry last;
    std::uint32_t unreported = 0;
    std::uint64_t issued = 0;
    Cycle first_ticket = Wave::kFirstTicket;
    std::vector<Cycle> tickets;  // the times behind those that may not be past
  };

  DmaEngine& engine_for(const Wave& wave, EngineId id) const {
    const auto& instances = wiring_.engines[id];
    return *instances[wave.simd % instances.size()];
  }
  bool reaches_into_cluster(const Wave& wave, const Footprint& bytes) const;
  /// Null if its operation completes in no order.
  Order* order_of(WaveState& state, const Machine::Operation& operation) const;
  Flight flight_of(const Transfer& transfer, std::uint64_t number, const Entry& done) const;
  void take_slot(WaveState& state, EngineId engine, const Entry& freed);
  void free_slot(const Pending& pending, Cycle now, Cycle time);
  Pending& open(WaveState& state, const Transfer& transfer, const Issue& issue);
  void report(Pending& pending);
  /// What a completion sets off, besides counters and registers.
  void announce(WaveState& state, const Transfer& transfer, std::uint64_t number,
                const Entry& done);
  void signal(const SyncVariable& variable, const Transfer& transfer, const Entry& when);

  void on_acknowledged(DmaEngine::Job& job, Cycle now, Cycle time) override;
  void on_source_read(DmaEngine::Job& job, Cycle time) override;
  void on_done(DmaEngine::Job& job, Cycle now, Cycle time) override;

  Wiring wiring_;
  const Machine& machine_;
  Pool<Pending> pool_;
  std::vector<WaveState> waves_;  // by slot
  std::vector<IdVector<EngineId, Outstanding>> simd_slots_;
};

}  // namespace inflight::model
