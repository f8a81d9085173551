#include "model/dispatcher.h"

#include <numeric>

#include "text/numbers.h"

namespace inflight::model {

Dispatcher::Dispatcher(const sc_core::sc_module_name& name, Timebase& timebase,
                       const Machine& machine, const Launch& launch, std::uint32_t device,
                       std::uint32_t slots_per_unit)
    : TimedModule(name, timebase, step::kDispatcher),
      launch_(launch),
      first_(device * launch.workgroups),
      latency_(machine.dispatch.latency),
      slots_(slots_per_unit),
      unfinished_(launch.workgroups) {
  std::uint32_t count = std::gcd(machine.dispatch.partitions, machine.units);
  if (machine.units / count * slots_ < launch.cluster) count = 1;
  const std::uint32_t clusters = launch.workgroups / launch.cluster;
  partitions_.resize(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    Partition& partition = partitions_[i];
    const std::uint32_t own = (clusters + count - 1 - i) / count;
    partition.next = i * launch.cluster;
    partition.units = std::min(machine.units / count, own * launch.cluster);
    if (own == 0) continue;
    const std::uint32_t left_over = own % (partition.units * slots_ / launch.cluster);
    partition.last_round = (i + (own - left_over) * count) * launch.cluster;
    partition.share = static_cast<std::uint32_t>(
        divide_up(std::uint64_t{left_over} * launch.cluster, partition.units));
    places_.resize(std::max<std::size_t>(places_.size(), i + (partition.units - 1) * count + 1));
  }
}

std::vector<std::uint32_t> Dispatcher::units() const {
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t unit = 0; unit < places_.size(); ++unit) {
    if (unit / partitions_.size() < partitions_[unit % partitions_.size()].units)
      numbers.push_back(unit);
  }
  return numbers;
}

void Dispatcher::attach(std::uint32_t number, Unit& unit) {
  places_[number] = {.unit = &unit, .turn = turns_++};
  partitions_[number % partitions_.size()].by_load.emplace(0, places_[number].turn, number);
}

void Dispatcher::start_of_simulation() {
  timebase().guard([this] {
    for (bool any = true; std::exchange(any, false);) {
      for (Partition& partition : partitions_) any |= start_cluster(partition, 0);
    }
  });
}

void Dispatcher::finish(std::uint32_t unit, WorkgroupIndex workgroup, Cycle time) {
  ++places_[unit].finishing;
  finishes_.add(time, workgroup, {unit, workgroup - first_});
  wake_at(time);
}

bool Dispatcher::may_send_to(std::uint32_t unit) const {
  const Partition& partition = partitions_[unit % partitions_.size()];
  return partition.next < launch_.workgroups &&
         (places_[unit].finishing > 0 || room_in(places_[unit], partition) > 0);
}

Cycle Dispatcher::run(Cycle now) {
  while (finishes_.next_time() <= now) {
    const Finish finish = finishes_.take();
    --places_[finish.unit].finishing;
    --unfinished_;
    load(finish.unit, finish.workgroup, -1);
  }
  for (Partition& partition : partitions_) {
    while (start_cluster(partition, now + notice())) {
    }
  }
  return finishes_.next_time();
}

std::uint32_t Dispatcher::room_in(const Place& place, const Partition& partition) const {
  const std::uint32_t room = slots_ - place.held;
  return partition.next < partition.last_round
             ? room
             : std::min(room, partition.share - place.held_of_last_round);
}

bool Dispatcher::start_cluster(Partition& partition, Cycle time) {
  if (partition.next >= launch_.workgroups) return false;
  std::uint32_t room = 0;
  for (const auto& [held, turn, unit] : partition.by_load) {
    if (held == slots_ || room >= launch_.cluster) break;
    room += room_in(places_[unit], partition);
  }
  if (room < launch_.cluster) return false;
  for (std::uint32_t member = partition.next; member < partition.next + launch_.cluster; ++member) {
    const std::uint32_t unit =
        std::get<2>(*std::ranges::find_if(partition.by_load, [&](const auto& entry) {
          return room_in(places_[std::get<2>(entry)], partition) > 0;
        }));
    load(unit, member, 1);
    places_[unit].unit->receive(first_ + member, time);
  }
  partition.next += static_cast<std::uint32_t>(partitions_.size()) * launch_.cluster;
  return true;
}

void Dispatcher::load(std::uint32_t unit, std::uint32_t workgroup, int by) {
  Partition& partition = partitions_[unit % partitions_.size()];
  Place& place = places_[unit];
  partition.by_load.erase({place.held, place.turn, unit});
  place.held += static_cast<std::uint32_t>(by);
  if (workgroup >= partition.last_round) place.held_of_last_round += static_cast<std::uint32_t>(by);
  place.turn = turns_++;
  partition.by_load.emplace(place.held, place.turn, unit);
}

}  // namespace inflight::model
