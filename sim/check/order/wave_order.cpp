#include "check/order/wave_order.h"

#include <bit>

namespace inflight::check {

WaveOrder::WaveOrder(const Machine& machine, const Launch& launch, WaveIndex index,
                     Completions& completions)
    : machine_(machine),
      index_(index),
      steps_(steps_of(machine, index)),
      clock_(steps_of(machine, index - index % (launch.waves * launch.cluster)),
             steps_of(machine, launch.waves * launch.cluster), completions),
      queues_(machine.queues.size()),
      queues_on_(machine.counters.size()) {
  for (const QueueId queue : queues_.ids()) {
    queues_on_[machine.queues[queue].counter] |= std::uint64_t{1} << index_of(queue);
    const std::uint32_t sharers = machine.counters[machine.queues[queue].counter].shared_by;
    const WaveIndex first_sharer = index - index % launch.waves % sharers;
    queues_[queue].component = steps_of(machine, first_sharer) + 1 + index_of(queue);
  }
}

void WaveOrder::resume(const SparseClock& earlier) {
  clock_.join(earlier);
  clock_.fence();
  step_ = earlier[steps_].epoch;
  for (Queue& queue : queues_) queue.issued = earlier[queue.component].epoch;
}

void WaveOrder::make_room(QueueId queue, unsigned weight) {
  const CounterId id = machine_.queues[queue].counter;
  const auto& counter = machine_.counters[id];
  if (counter.counts_groups) return;
  cover(id, counter.max - std::min(weight, counter.max), nullptr);
}

Stamp WaveOrder::issue(QueueId queue, const Transfer& transfer) {
  const CounterId counter = machine_.queues[queue].counter;
  if (machine_.counters[counter].counts_groups) {
    return {queues_[queue].component, queues_[queue].issued + 1};
  }
  if (!transfer.extends) ++queues_[queue].issued;
  return latest(queue);
}

void WaveOrder::commit(CounterId counter) {
  for (std::size_t i = 0; i < queues_.size(); ++i) {
    if (machine_.queues.at(i).counter == counter) ++queues_.at(i).issued;
  }
}

void WaveOrder::wait(const Wait& wait, const Site& site) {
  cover(wait.counter, wait.count, &site);
  if (const auto implied = machine_.counters[wait.counter].implies)
    cover(*implied, wait.count, &site);
}

void WaveOrder::cover(CounterId counter, std::uint32_t count, const Site* site) {
  for (std::uint64_t left = queues_on_[counter]; left != 0; left &= left - 1) {
    const auto id = static_cast<QueueId>(std::countr_zero(left));
    Queue& queue = queues_[id];
    if (site != nullptr) {
      queue.waits[queue.wait_total++ % kWaitsKept] = {site, count, step_, queue.issued};
    }
    if (count != 0 && !machine_.queues[id].in_order) continue;
    clock_.learn(latest(id).component, {.epoch = queue.issued - static_cast<Epoch>(count),
                                        .wait_site = site ? site->id : Knowledge::kNoWait,
                                        .wait_count = count});
  }
}

void WaveOrder::drain() {
  for (const QueueId queue : queues_.ids()) drain(queue);
}

void WaveOrder::exchange_for_lagging() {
  if (!lagging_) return;
  lagging_->learn(steps_, clock_[steps_]);
  for (const Queue& queue : queues_) lagging_->learn(queue.component, clock_[queue.component]);
  std::swap(clock_, *lagging_);
}

std::optional<WaveOrder::PastWait> WaveOrder::last_wait(QueueId queue, Epoch after,
                                                        Epoch until) const {
  std::optional<PastWait> last;
  for (const PastWait& wait : queues_[queue].waits) {
    if (wait.step > (last ? last->step : after) && wait.step <= until) last = wait;
  }
  return last;
}

}  // namespace inflight::check
