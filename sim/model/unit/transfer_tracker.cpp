#include "model/unit/transfer_tracker.h"

namespace inflight::model {

TransferTracker::TransferTracker(const Wiring& wiring)
    : wiring_(wiring), machine_(wiring.machine), simd_slots_(wiring.machine.unit.simds) {
  for (auto& slots : simd_slots_) {
    for (const auto& engine : machine_.engines)
      slots.emplace_back(engine.simd_queue_depth.value_or(1));
  }
}

void TransferTracker::admit(Wave& wave) {
  if (wave.slot >= waves_.size()) waves_.resize(wave.slot + 1);
  WaveState& state = waves_[wave.slot] = {.wave = &wave};
  for (const auto& engine : machine_.engines) state.slots.emplace_back(engine.queue_depth);
  state.orders.resize(machine_.queues.size());
  state.latest.resize(machine_.operations.size());
}

TransferTracker::Hold TransferTracker::room_for(const Wave& wave, const Transfer& transfer) const {
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  const auto engine = static_cast<std::uint8_t>(operation.engine);
  Hold hold{waves_[wave.slot].slots[operation.engine].room_for(1), Cause::queue_full, engine};
  const auto need = [&](const Entry& room, Cause cause, std::uint8_t row) {
    if (room.done > hold.until.done) hold = {room, cause, row};
  };
  const auto need_counter = [&](CounterId counter, std::uint32_t weight) {
    need(wiring_.counters.room_for(wave.slot, counter, weight), Cause::counter_full,
         static_cast<std::uint8_t>(counter));
  };
  if (machine_.engines[operation.engine].simd_queue_depth)
    need(simd_slots_[wave.simd][operation.engine].room_for(1), Cause::queue_full, engine);
  if (operation.queue) need_counter(machine_.queues[*operation.queue].counter, transfer.weight);
  for (const QueueId held : operation.also_holds) {
    if (const CounterId counter = machine_.queues[held].counter;
        wiring_.counters.is_raised(wave.slot, counter))
      need_counter(counter, 1);
  }
  if (hold.until.done <= wave.time)
    need({engine_for(wave, operation.engine).accepts_at()}, Cause::queue_full, engine);
  return hold;
}

Cycle TransferTracker::issue(Wave& wave, const Transfer& transfer) {
  WaveState& state = waves_[wave.slot];
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  const Issue issue = wave.issue();
  const std::uint64_t number = state.issued++;
  DmaEngine& engine = engine_for(wave, operation.engine);
  Flight flight = flight_of(transfer, number, {0, issue});
  flight.conflict_cycles = engine.conflict_cycles(transfer);
  wiring_.listener.on_issue(flight);
  for (const QueueId held : operation.also_holds)
    wiring_.counters.hold(wave.slot, machine_.queues[held].counter, {issue.time, issue});

  const bool is_in_cluster = reaches_into_cluster(wave, transfer.source) ||
                             reaches_into_cluster(wave, transfer.destination);
  const EngineCache::Answer cached = DmaEngine::leaves_unit(transfer, is_in_cluster)
                                         ? engine.try_cache(transfer)
                                         : EngineCache::Answer{.hits = true};
  if (!cached.hits) {
    take_slot(state, operation.engine, {kNever, issue});
    Pending& pending = open(state, transfer, issue);
    pending.is_in_cluster = is_in_cluster;
    pending.miss = cached.miss;
    if (const Companions* const companions = wave.stream->companions())
      pending.companions = *companions;
    engine.start(pending, issue.time);
    return pending.ticket;
  }

  const DmaEngine::Times times = engine.run_locally(transfer, wave.simd, issue.time);
  // An arrival at another's barrier pays for the trip itself.
  Entry done{times.done + (is_in_cluster && !transfer.barrier ? machine_.sync.cluster_latency : 0),
             issue};
  take_slot(
      state, operation.engine,
      {machine_.engines[operation.engine].acknowledgement ? times.acknowledged : done.done, issue});
  if (transfer.sent) signal(*transfer.sent, transfer, {times.source_read, issue});
  if (Order* const order = order_of(state, operation)) {
    if (!order->unreported.empty()) {
      open(state, transfer, issue).done = done;
      return 0;
    }
    done.done = order->latest = std::max(order->latest, done.done);
  }
  if (operation.queue)
    wiring_.counters.count(wave.slot, machine_.queues[*operation.queue].counter, transfer.weight,
                           done);
  if (operation.reads_as)
    wiring_.counters.count(wave.slot, *machine_.counter_of(*operation.reads_as), transfer.weight,
                           done);
  state.latest[transfer.operation] = {done.done};
  announce(state, transfer, number, done);
  return operation.queue ? 0 : done.done;
}

bool TransferTracker::reaches_into_cluster(const Wave& wave, const Footprint& bytes) const {
  const Launch& launch = wiring_.launch;
  return bytes.peer && launch.cluster > 1 &&
         launch.first_in_cluster(*bytes.peer) == launch.first_in_cluster(wave.workgroup);
}

inline TransferTracker::Order* TransferTracker::order_of(
    WaveState& state, const Machine::Operation& operation) const {
  return operation.queue && machine_.queues[*operation.queue].in_order
             ? &state.orders[*operation.queue]
             : nullptr;
}

inline Flight TransferTracker::flight_of(const Transfer& transfer, std::uint64_t number,
                                         const Entry& done) const {
  return {done.issue.wave,    number,           wiring_.unit,
          done.issue.time,    done.done,        done.issue.site,
          transfer.operation, transfer.bytes(), transfer.is_copy()};
}

inline void TransferTracker::take_slot(WaveState& state, EngineId engine, const Entry& freed) {
  state.slots[engine].add(freed.issue.time, freed);
  if (machine_.engines[engine].simd_queue_depth)
    simd_slots_[state.wave->simd][engine].add(freed.issue.time, freed);
}

void TransferTracker::free_slot(const Pending& pending, Cycle now, Cycle time) {
  const EngineId engine = machine_.operations[pending.transfer.operation].engine;
  const Entry freed{time, pending.done.issue};
  waves_[pending.wave->slot].slots[engine].settle(freed);
  if (!machine_.engines[engine].simd_queue_depth) return;
  simd_slots_[pending.simd][engine].settle(freed);
  for (const WaveState& other : waves_) {
    if (other.wave != nullptr && other.wave != pending.wave && other.wave->simd == pending.simd)
      other.wave->waker->retry(*other.wave, now);
  }
}

TransferTracker::Pending& TransferTracker::open(WaveState& state, const Transfer& transfer,
                                                const Issue& issue) {
  Wave& wave = *state.wave;
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  Pending& pending = pool_.take();
  pending.transfer = transfer;
  pending.workgroup = wave.workgroup;
  pending.simd = wave.simd;
  pending.wave = &wave;
  pending.number = state.issued - 1;
  pending.origin = rank_of(wave.index, pending.number);
  pending.done = {kNever, issue};
  pending.ticket = 0;
  if (operation.queue) {
    pending.group = wiring_.counters.count(wave.slot, machine_.queues[*operation.queue].counter,
                                           transfer.weight, pending.done);
  } else if (!wave.op->writes.empty()) {
    const auto live =
        std::ranges::find_if(state.tickets, [&](Cycle done) { return done > issue.time; });
    state.first_ticket += static_cast<Cycle>(live - state.tickets.begin());
    state.tickets.erase(state.tickets.begin(), live);
    pending.ticket = state.first_ticket + state.tickets.size();
    state.tickets.push_back(kNever);
  }
  if (operation.reads_as) {
    pending.reader_group = wiring_.counters.count(
        wave.slot, *machine_.counter_of(*operation.reads_as), transfer.weight, pending.done);
  }
  if (Order* const order = order_of(state, operation)) order->unreported.push_back(pending);
  state.latest[transfer.operation].pending = &pending;
  ++state.unreported;
  return pending;
}

void TransferTracker::on_acknowledged(DmaEngine::Job& job, Cycle now, Cycle time) {
  const auto& pending = static_cast<Pending&>(job);
  free_slot(pending, now, time);
  pending.wave->waker->retry(*pending.wave, now);
}

void TransferTracker::on_source_read(DmaEngine::Job& job, Cycle time) {
  if (job.transfer.sent)
    signal(*job.transfer.sent, job.transfer, {time, static_cast<Pending&>(job).done.issue});
}

void TransferTracker::on_done(DmaEngine::Job& job, Cycle now, Cycle time) {
  auto& pending = static_cast<Pending&>(job);
  Wave& wave = *pending.wave;
  const Machine::Operation& operation = machine_.operations[job.transfer.operation];
  pending.done.done =
      time + (job.is_in_cluster && !job.transfer.barrier ? machine_.sync.cluster_latency : 0);
  if (!machine_.engines[operation.engine].acknowledgement)
    free_slot(pending, now, pending.done.done);
  if (Order* const order = order_of(waves_[wave.slot], operation)) {
    while (!order->unreported.empty() && order->unreported.front().done.done != kNever) {
      Pending& oldest = order->unreported.front();
      order->unreported.pop_front();
      oldest.done.done = order->latest = std::max(order->latest, oldest.done.done);
      report(oldest);
    }
  } else {
    report(pending);
  }
  wave.waker->retry(wave, now);
}

void TransferTracker::report(Pending& pending) {
  const Wave& wave = *pending.wave;
  WaveState& state = waves_[wave.slot];
  const Transfer& transfer = pending.transfer;
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  if (operation.queue) {
    wiring_.counters.settle(wave.slot, machine_.queues[*operation.queue].counter, transfer.weight,
                            pending.group, pending.done);
  }
  // The engine reads no faster than the destination accepts.
  if (operation.reads_as) {
    wiring_.counters.settle(wave.slot, *machine_.counter_of(*operation.reads_as), transfer.weight,
                            pending.reader_group, pending.done);
  }
  if (pending.ticket != 0) state.tickets[pending.ticket - state.first_ticket] = pending.done.done;
  if (Latest& latest = state.latest[transfer.operation]; latest.pending == &pending)
    latest = {pending.done.done};
  for (const auto& [arrival, issue] : pending.arrivals)
    wiring_.barriers.arrive_at(std::max(pending.done.done, issue.time), wave.workgroup, arrival,
                               issue);
  pending.arrivals.clear();
  --state.unreported;
  announce(state, transfer, pending.number, pending.done);
  pool_.give_back(pending);
}

inline void TransferTracker::announce(WaveState& state, const Transfer& transfer,
                                      std::uint64_t number, const Entry& done) {
  if (done.done > state.last.done) state.last = done;
  if (transfer.barrier) {
    const WorkgroupIndex workgroup = state.wave->workgroup;
    const auto pay = [&](const Transfer& one) {
      wiring_.barriers.arrive_at(done.done, workgroup, state::payment_by(one), done.issue);
    };
    transfer.multicast == 0
        ? pay(transfer)
        : state::for_each_destination(transfer, wiring_.launch.first_in_cluster(workgroup), pay);
  }
  if (transfer.done) signal(*transfer.done, transfer, done);
  wiring_.listener.on(flight_of(transfer, number, done));
}

void TransferTracker::signal(const SyncVariable& variable, const Transfer& transfer,
                             const Entry& when) {
  wiring_.hub.signal(
      when.done, wiring_.unit,
      {.variable = variable, .value = static_cast<std::int64_t>(transfer.signalled())}, when.issue);
}

Cycle TransferTracker::redeem(const Wave& wave, Cycle ticket) const {
  const WaveState& state = waves_[wave.slot];
  return ticket < state.first_ticket ? 0 : state.tickets[ticket - state.first_ticket];
}

void TransferTracker::arrive_after(const Wave& wave, const Arrive& arrival) {
  const Latest& latest = waves_[wave.slot].latest[*arrival.after];
  if (latest.pending != nullptr) {
    latest.pending->arrivals.emplace_back(arrival, wave.issue());
  } else if (latest.done > wave.time) {
    wiring_.barriers.arrive_at(latest.done, wave.workgroup, arrival, wave.issue());
  } else {
    wiring_.barriers.arrive(wave, arrival);
  }
}

TransferTracker::Entry TransferTracker::all_done(const Wave& wave) const {
  const WaveState& state = waves_[wave.slot];
  return state.unreported > 0 ? Entry{kNever} : state.last;
}

std::vector<Fill> TransferTracker::queue_fills(const Wave& wave) const {
  std::vector<Fill> all;
  for (const Outstanding& slots : waves_[wave.slot].slots) all.push_back(slots.fill());
  return all;
}

}  // namespace inflight::model
