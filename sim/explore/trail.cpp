#include "explore/trail.h"

#include <utility>
#include "explore/term.h"

namespace inflight::explore {
namespace {

std::uint64_t key_of(const Barrier& barrier) { return mix(barrier.id, 0); }
std::uint64_t key_of(const SyncVariable& variable) { return mix(variable.index, 1); }
std::uint64_t code_of(std::optional<bool> side) { return !side ? 0 : *side ? 1 : 2; }

}  // namespace

Trail::Trail(const Machine& machine, const Launch& launch,
             IdVector<CounterId, std::uint32_t>& deepest_waits)
    : machine_(machine),
      deepest_waits_(deepest_waits),
      is_alone_(launch.waves * launch.all_workgroups() == 1),
      waves_(launch.waves) {
  for (Wave& wave : waves_) wave.queues.resize(machine.queues.size());
}

void Trail::add(std::uint32_t number, const Op& op) {
  Wave& wave = waves_[number];
  catch_up(wave);
  if (const auto* transfer = std::get_if<Transfer>(&op.action)) {
    issue(wave, *op.site, *transfer);
  } else if (const auto* count = std::get_if<Wait>(&op.action)) {
    wait(wave, *count);
    wave.events += mix(op.site->line, count->count);
  } else if (const auto* commit = std::get_if<Commit>(&op.action)) {
    for (const auto queue : wave.queues.ids())
      wave.queues[queue].issued += machine_.queues[queue].counter == commit->counter ? 1 : 0;
  } else if (const auto* phase = std::get_if<AwaitPhase>(&op.action)) {
    wave.awaited = key_of(phase->barrier);
    wave.events += mix(*wave.awaited, phase->passing);
  } else if (const auto* value = std::get_if<AwaitValue>(&op.action)) {
    wave.awaited = key_of(value->variable);
    wave.events += value->takes ? *wave.awaited : 0;
  } else if (std::holds_alternative<Arrive>(op.action) ||
             std::holds_alternative<Signal>(op.action)) {
    wave.released.merge(wave.complete);
    wave.complete.clear();
  }
}

Trail::Access Trail::with_address(Wave& wave, Access access, Address base) {
  Walk& walk = wave.walks[access];
  const Address stride = base - walk.base;
  walk = {base, stride, stride == walk.stride && stride != 0 ? walk.steps + 1 : 0};
  if (walk.steps < kLongWalk) return mix(access, base);
  wave.latest_walk = base;
  return mix(mix(access, 0), stride);
}

void Trail::issue(Wave& wave, const Site& site, const Transfer& transfer) {
  Access access = mix(site.line, 0);
  for (const Footprint* side : {&transfer.source, &transfer.destination}) {
    if (side->space != SpaceId::global && !side->empty() && side->unknown == 0)
      access += with_address(wave, mix(site.line, side == &transfer.source ? 0 : 1), side->base);
  }
  wave.events += access;
  // A copy whose source is masked off still fills its slot.
  if (transfer.is_copy() ||
      (transfer.destination.space != SpaceId::global && !transfer.destination.empty()))
    wave.latest_copy = access;
  if (transfer.done || transfer.barrier) {
    std::deque<Access>& copies =
        signalled_[transfer.done ? key_of(*transfer.done) : key_of(*transfer.barrier)];
    if (copies.size() < kMostRemembered) copies.push_back(access);
    return;
  }
  const auto id = machine_.operations[transfer.operation].queue;
  if (!id) return complete(wave, access);
  Queue& queue = wave.queues[*id];
  const bool counts_groups = machine_.counters[machine_.queues[*id].counter].counts_groups;
  if (!counts_groups && !transfer.extends) ++queue.issued;
  if (queue.pending.size() == kMostRemembered) queue.pending.pop_front();
  queue.pending.emplace_back(access, queue.issued + (counts_groups ? 1 : 0));
}

void Trail::wait(Wave& wave, const Wait& wait) {
  for (const auto id : wave.queues.ids()) {
    const Machine::Queue& row = machine_.queues[id];
    if (row.counter != wait.counter && row.counter != machine_.counters[wait.counter].implies)
      continue;
    deepest_waits_[row.counter] = std::max(deepest_waits_[row.counter], wait.count);
    if (!row.in_order && wait.count != 0) continue;
    Queue& queue = wave.queues[id];
    for (; !queue.pending.empty() && queue.pending.front().second + wait.count <= queue.issued;
         queue.pending.pop_front())
      complete(wave, queue.pending.front().first);
  }
}

void Trail::complete(Wave& wave, Access access) const {
  if (!is_alone_) wave.complete.insert(access);
}

void Trail::catch_up(Wave& wave) {
  if (!wave.awaited) return;
  wave.released.clear();
  for (const Access access : std::exchange(signalled_[*wave.awaited], {})) complete(wave, access);
  wave.awaited.reset();
}

Trail::Situation Trail::at(std::uint32_t number, const Fork& fork) {
  Wave& own = waves_[number];
  catch_up(own);
  const std::uint64_t place = mix(fork.key(), number);
  const Visit& visit = own.visits[fork.key()];
  const auto other = latest_visitors_.find(fork.key());
  std::uint64_t state = mix(mix(mix(place, own.latest_copy), own.latest_side), code_of(visit.side));
  // Waves that part ways can miss one another at a barrier.
  if (other != latest_visitors_.end() && other->second.first != number)
    state = mix(state, code_of(other->second.second));
  if (fork.stays_if && visit.side == fork.stays_if)
    state = mix(mix(state, std::min(visit.run, kFirstTrips)), own.events - visit.events);

  std::vector<std::uint64_t> facts = {0};
  for (const auto& [key, copies] : signalled_) {
    state += copies.empty() ? 0 : mix(key, std::min<std::size_t>(copies.size(), kFirstTrips));
    for (const Access access : copies) facts.push_back(mix(place, access));
  }
  for (const Wave& wave : waves_) {
    for (const auto id : wave.queues.ids()) {
      const Queue& queue = wave.queues[id];
      // Once no wait can miss an access, more younger ones change nothing.
      const std::uint32_t most =
          &wave == &own ? deepest_waits_[machine_.queues[id].counter] + 1 : 0;
      for (const auto& [access, issued] : queue.pending)
        facts.push_back(mix(place + std::min(queue.issued + 1 - issued, most), access));
    }
    for (const Accesses* accesses : {&wave.complete, &wave.released}) {
      for (const Access access : *accesses)
        facts.push_back(mix(place - (&wave == &own ? 1 : 0), access));
    }
  }
  facts.front() = state;
  return {std::move(facts), mix(state, own.history)};
}

void Trail::take(std::uint32_t number, const Fork& fork, bool side) {
  Wave& wave = waves_[number];
  Visit& visit = wave.visits[fork.key()];
  wave.latest_side = mix(fork.key(), code_of(side));
  wave.history += wave.latest_side - (visit.side ? mix(fork.key(), code_of(visit.side)) : 0);
  visit = {visit.side == side ? visit.run + 1 : 1, side, wave.events};
  latest_visitors_[fork.key()] = {number, side};
}

}  // namespace inflight::explore
