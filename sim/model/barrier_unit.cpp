#include "model/barrier_unit.h"

namespace inflight::model {

BarrierUnit::State& BarrierUnit::find(WorkgroupIndex workgroup, const Barrier& barrier) {
  State& state = workgroups_[workgroup][barrier.id];
  state.heard.resize(waves_per_workgroup_);
  state.arrived_in.resize(waves_per_workgroup_);
  state.in_memory = barrier.in_memory;
  state.counter.adopt(barrier.id == Barrier::kWorkgroup ? Barrier{.members = waves_per_workgroup_}
                                                        : barrier);
  return state;
}

std::uint64_t BarrierUnit::arrive(Cycle time, const Wave& wave, const Arrive& arrival,
                                  const Site& site) {
  State& barrier = find(wave.workgroup, arrival.barrier);
  const std::uint64_t completed = barrier.counter.completed();
  barrier.arrived_in[wave.index % waves_per_workgroup_] = completed + 1;
  if (time > wave.time) {
    arrivals_.add(time, {wave.workgroup, arrival, &site});
  } else {
    count(barrier, arrival, wave.time, site);
  }
  return completed;
}

void BarrierUnit::deliver_next_arrival() {
  const Cycle time = arrivals_.next_time();
  const Arrival due = arrivals_.take();
  count(find(due.workgroup, due.arrival.barrier), due.arrival, time, *due.site);
}

void BarrierUnit::count(State& barrier, const Arrive& arrival, Cycle time, const Site& site) {
  barrier.counted = std::max(barrier.counted, time) + config_.arrival_interval;
  if (barrier.counter.arrive(arrival) > 0) release(barrier, barrier.counted, site);
}

void BarrierUnit::await(Wave& wave, const AwaitPhase& await) {
  State& barrier = find(wave.workgroup, await.barrier);
  if (!try_to_pass(barrier, wave)) barrier.waiters.push_back(&wave);
}

std::uint64_t BarrierUnit::manage(const Wave& wave, const ManageBarrier& manage, const Site& site) {
  State& barrier = find(wave.workgroup, manage.barrier);
  if (manage.action == ManageBarrier::Action::init && barrier.in_memory) {
    barrier.counter.restart(manage.barrier);
  } else if (manage.action == ManageBarrier::Action::join) {
    barrier.heard[wave.index % waves_per_workgroup_] = barrier.counter.completed();
  } else if (manage.action == ManageBarrier::Action::leave && barrier.counter.leave() > 0) {
    release(barrier, wave.time, site);
  }
  return barrier.counter.completed();
}

void BarrierUnit::release(State& barrier, Cycle time, const Site& site) {
  barrier.released =
      time + (barrier.in_memory ? config_.memory_barrier_latency : config_.barrier_latency);
  barrier.released_by = &site;
  std::erase_if(barrier.waiters, [&](Wave* wave) { return try_to_pass(barrier, *wave); });
}

bool BarrierUnit::try_to_pass(State& barrier, Wave& wave) const {
  const auto& await = std::get<AwaitPhase>(wave.op->action);
  const std::uint64_t completed = barrier.counter.completed();
  std::uint64_t& heard = barrier.heard[wave.index % waves_per_workgroup_];
  const std::uint64_t needed =
      await.own_phase ? barrier.arrived_in[wave.index % waves_per_workgroup_] : heard + 1;
  if (await.passing != 0 ? !await.passes(completed) : completed < needed) return false;
  ++heard;
  const Cycle polled = wave.time + (barrier.in_memory ? config_.poll_latency : 0);
  wave.waker->wake(wave, std::max(barrier.released, polled), static_cast<std::int64_t>(completed),
                   barrier.released_by);
  return true;
}

}  // namespace inflight::model
