#include "model/counter_file.h"

namespace inflight::model {

void CounterFile::reset(std::uint32_t slot) {
  if (slot >= waves_.size()) waves_.resize(slot + 1);
  WaveCounters& wave = waves_[slot] = {};
  for (const auto& counter : machine_.counters) wave.counters.emplace_back(counter.max);
  for (const auto& engine : machine_.engines) wave.engine_queues.emplace_back(engine.queue_depth);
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
  if (operation.also_holds) need_room(*operation.also_holds, 1);
  return hold;
}

Cycle CounterFile::issue(std::uint32_t slot, const Transfer& transfer, Cycle now,
                         Outstanding::Entry done) {
  WaveCounters& wave = waves_[slot];
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  wave.engine_queues[operation.engine].add(now, done);
  if (operation.queue) {
    const Machine::Queue& queue = machine_.queues[*operation.queue];
    Cycle& previous = wave.order_done[*operation.queue];
    if (queue.in_order) done.done = previous = std::max(previous, done.done);
    wave.counters[queue.counter].add(now, done, transfer.weight);
  }
  if (const auto held = operation.also_holds) {
    wave.counters[*held].add(now, {now + machine_.counters[*held].hold.value_or(0), done.site});
  }
  wave.operation_done[transfer.operation] = done.done;
  if (done.done > wave.last.done) wave.last = done;
  return done.done;
}

std::vector<Fill> CounterFile::fills(const std::vector<Outstanding>& all) {
  std::vector<Fill> result;
  result.reserve(all.size());
  for (const Outstanding& one : all) result.push_back(one.fill());
  return result;
}

}  // namespace inflight::model
