#include "model/unit/barrier_unit.h"

namespace inflight::model {

BarrierUnit::BarrierUnit(const sc_core::sc_module_name& name, Timebase& timebase,
                         const Wiring& wiring, bool is_observed)
    : ObservedModule(name, timebase),
      wiring_(wiring),
      config_(wiring.config),
      launch_(wiring.launch) {
  if (!is_observed) return;
  add_port("waiting");
  add_port("phases");
}

void BarrierUnit::admit(WorkgroupIndex workgroup) {
  workgroups_[workgroup];
  if (launch_.cluster > 1) wiring_.directory[workgroup] = this;
}

BarrierUnit::State& BarrierUnit::find(WorkgroupIndex workgroup, const Barrier& barrier) {
  State& state = workgroups_[workgroup][barrier.id];
  if (state.heard.empty()) {
    state.heard.resize(launch_.waves);
    state.arrived_in.resize(launch_.waves);
  }
  state.in_memory = barrier.in_memory;
  state.counter.adopt(state::sized(barrier, launch_));
  return state;
}

bool BarrierUnit::leaves_unit(WorkgroupIndex from, const Barrier& barrier) const {
  return barrier.peer.value_or(from) != from || (barrier.of_cluster && launch_.cluster > 1);
}

std::uint64_t BarrierUnit::note_arrival(const Wave& wave, const Barrier& barrier) {
  if (barrier.peer.value_or(wave.workgroup) != wave.workgroup) return 0;
  State& state = find(wave.workgroup, barrier);
  state.arrived_in[wave.index % launch_.waves] = state.counter.completed() + 1;
  return state.counter.completed();
}

void BarrierUnit::arrive(const Wave& wave, const Arrive& arrival) {
  if (leaves_unit(wave.workgroup, arrival.barrier))
    return send(wave.time, wave.workgroup, arrival, wave.issue());
  State& barrier = find(wave.workgroup, arrival.barrier);
  count(barrier, arrival, wave.time,
        barrier.in_memory ? config_.memory_barrier_latency : config_.barrier_latency, wave.issue());
}

void BarrierUnit::arrive_at(Cycle time, WorkgroupIndex from, const Arrive& arrival,
                            const Issue& issue) {
  leaves_unit(from, arrival.barrier) ? send(time, from, arrival, issue)
                                     : post(*this, time, from, arrival, issue);
}

void BarrierUnit::send(Cycle time, WorkgroupIndex from, const Arrive& arrival, const Issue& issue) {
  const WorkgroupIndex first = arrival.barrier.peer.value_or(launch_.first_in_cluster(from));
  const std::size_t end = std::min<std::size_t>(
      first + (arrival.barrier.peer ? 1 : launch_.cluster), wiring_.directory.size());
  for (WorkgroupIndex member = first; member < end; ++member) {
    if (BarrierUnit* const unit = wiring_.directory[member])
      post(*unit, time + notice(config_), member, arrival, issue);
  }
}

void BarrierUnit::post(BarrierUnit& to, Cycle time, WorkgroupIndex workgroup, const Arrive& arrival,
                       const Issue& issue) {
  to.wiring_.inbox.post(time, rank_of(Inbox::kFirstUnit + wiring_.unit, posted_++),
                        [&to, workgroup, arrival, issue](Cycle now) {
                          if (!to.workgroups_.contains(workgroup)) return;
                          State& barrier = to.find(workgroup, arrival.barrier);
                          // An engine's latency runs until a waiter that polls sees its arrival.
                          to.count(barrier, arrival, now,
                                   barrier.in_memory ? 0 : to.config_.barrier_latency, issue);
                        });
}

void BarrierUnit::dismiss(Cycle time, const Wave& wave) {
  workgroups_.erase(wave.workgroup);
  if (launch_.cluster > 1)
    send(time, wave.workgroup, {.barrier = Barrier::for_cluster(), .drops = true}, wave.issue());
}

void BarrierUnit::count(State& barrier, const Arrive& arrival, Cycle time, Cycle latency,
                        const Issue& issue) {
  barrier.counted = std::max(barrier.counted, time) + config_.arrival_interval;
  if (barrier.counter.arrive(arrival) > 0) release(barrier, barrier.counted + latency, issue);
}

void BarrierUnit::await(Wave& wave, const AwaitPhase& await) {
  State& barrier = find(wave.workgroup, await.barrier);
  change(kWaiting, wave.time, 1);
  // A poll sees a completed phase at once; only a waiter that was put to sleep has to be woken.
  if (!try_to_pass(barrier, wave, barrier.in_memory ? 0 : barrier.released))
    barrier.waiters.push_back(&wave);
}

std::uint64_t BarrierUnit::manage(const Wave& wave, const ManageBarrier& manage) {
  State& barrier = find(wave.workgroup, manage.barrier);
  if (manage.action == ManageBarrier::Action::init && barrier.in_memory) {
    barrier.counter.restart(manage.barrier);
  } else if (manage.action == ManageBarrier::Action::join) {
    barrier.heard[wave.index % launch_.waves] = barrier.counter.completed();
  } else if (manage.action == ManageBarrier::Action::leave && manage.barrier.of_cluster &&
             launch_.cluster > 1) {
    send(wave.time, wave.workgroup, {.barrier = manage.barrier, .drops = true}, wave.issue());
  } else if (manage.action == ManageBarrier::Action::leave && barrier.counter.leave() > 0) {
    release(barrier, wave.time + config_.barrier_latency, wave.issue());
  }
  return barrier.counter.completed();
}

void BarrierUnit::release(State& barrier, Cycle time, const Issue& by) {
  barrier.released = time;
  barrier.released_by = by;
  change(kPhases, time, 1);
  std::erase_if(barrier.waiters, [&](Wave* wave) { return try_to_pass(barrier, *wave, time); });
}

bool BarrierUnit::try_to_pass(State& barrier, Wave& wave, Cycle earliest) {
  const auto& await = std::get<AwaitPhase>(wave.op->action);
  const std::uint64_t completed = barrier.counter.completed();
  std::uint64_t& heard = barrier.heard[wave.index % launch_.waves];
  const std::uint64_t needed =
      await.own_phase ? barrier.arrived_in[wave.index % launch_.waves] : heard + 1;
  if (await.passing != 0 ? !await.passes(completed) : completed < needed) return false;
  ++heard;
  const Cycle passes =
      std::max(earliest, wave.time + (barrier.in_memory ? config_.poll_latency : 0));
  change(kWaiting, passes, -1);
  wave.waker->wake(wave, passes, static_cast<std::int64_t>(completed), barrier.released_by);
  return true;
}

}  // namespace inflight::model
