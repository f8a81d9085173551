#include "model/unit/counter_file.h"

namespace inflight::model {

void CounterFile::reset(std::uint32_t slot) {
  if (slot >= waves_.size()) waves_.resize(slot + 1);
  WaveCounters& wave = waves_[slot] = {};
  for (const auto& counter : machine_.counters) wave.counters.emplace_back(counter.max);
  for (const auto& engine : machine_.engines) wave.engine_queues.emplace_back(engine.queue_depth);
  wave.last_in_groups.resize(machine_.counters.size());
  wave.order_done.resize(machine_.queues.size());
  wave.operation_done.resize(machine_.operations.size());
}

CounterFile::Hold CounterFile::room_for(std::uint32_t slot, const Transfer& transfer) const {
  const WaveCounters& wave = waves_[slot];
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  Hold hold{wave.engine_queues[operation.engine].room_for(1), Cause::queue_full,
            static_cast<std::uint8_t>(operation.engine)};
  const auto need_room = [&](CounterId counter, std::uint32_t weight) {
    const Outstanding::Entry room = wave.counters[counter].room_for(weight);
    if (room.done > hold.until.done)
      hold = {room, Cause::counter_full, static_cast<std::uint8_t>(counter)};
  };
  if (operation.queue) need_room(machine_.queues[*operation.queue].counter, transfer.weight);
  for (const QueueId held : operation.also_holds) {
    if (const CounterId counter = machine_.queues[held].counter; is_raised(wave, counter))
      need_room(counter, 1);
  }
  return hold;
}

Cycle CounterFile::issue(std::uint32_t slot, const Transfer& transfer, Cycle now,
                         Outstanding::Entry done) {
  WaveCounters& wave = waves_[slot];
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  wave.engine_queues[operation.engine].add(now, done);
  if (operation.queue) done.done = count(wave, *operation.queue, transfer.weight, now, done);
  for (const QueueId held : operation.also_holds) hold(slot, held, now, {now, done.site});
  wave.operation_done[transfer.operation] = done.done;
  if (done.done > wave.last.done) wave.last = done;
  return done.done;
}

void CounterFile::hold(std::uint32_t slot, QueueId queue, Cycle now, Outstanding::Entry from) {
  const CounterId counter = machine_.queues[queue].counter;
  if (!is_raised(waves_[slot], counter)) return;
  from.done += *machine_.counters[counter].hold;
  waves_[slot].counters[counter].add(now, from);
}

void CounterFile::set(std::uint32_t slot, const Interlock& interlock) {
  const std::uint64_t bit = std::uint64_t{1} << index_of(interlock.counter);
  waves_[slot].unlocked =
      interlock.is_on ? waves_[slot].unlocked & ~bit : waves_[slot].unlocked | bit;
}

/// An interlock stalls the wave only where it must, and the ready times of registers see to that.
bool CounterFile::is_raised(const WaveCounters& wave, CounterId counter) const {
  return machine_.counters[counter].guard <= Machine::Counter::Guard::replay ||
         (wave.unlocked >> index_of(counter) & 1) != 0;
}

Cycle CounterFile::count(WaveCounters& wave, QueueId queue, std::uint32_t weight, Cycle now,
                         Outstanding::Entry done) const {
  const CounterId counter = machine_.queues[queue].counter;
  Cycle& previous = wave.order_done[queue];
  if (machine_.queues[queue].in_order) done.done = previous = std::max(previous, done.done);
  if (!machine_.counters[counter].counts_groups) {
    wave.counters[counter].add(now, done, weight);
  } else if (done.done >= wave.last_in_groups[counter].done) {
    wave.last_in_groups[counter] = done;
  }
  return done.done;
}

void CounterFile::note_source_read(std::uint32_t slot, const Transfer& transfer, Cycle now,
                                   Outstanding::Entry read) {
  const OperationId reader = *machine_.operations[transfer.operation].reads_as;
  count(waves_[slot], *machine_.operations[reader].queue, transfer.weight, now, read);
}

void CounterFile::commit(std::uint32_t slot, CounterId counter, Cycle now) {
  Outstanding::Entry group = waves_[slot].last_in_groups[counter];
  group.done = std::max(group.done, now + machine_.counters[counter].latency);
  waves_[slot].counters[counter].add(now, group);
}

std::vector<Fill> CounterFile::fills(const std::vector<Outstanding>& all) {
  std::vector<Fill> result;
  result.reserve(all.size());
  for (const Outstanding& one : all) result.push_back(one.fill());
  return result;
}

}  // namespace inflight::model
