#include "model/memory/links.h"

namespace inflight::model {

Links::Links(const sc_core::sc_module_name& name, Timebase& timebase, const Machine::Link& config,
             const Launch& launch)
    : TimedModule(name, timebase, step::kLinks), config_(config), workgroups_(launch.workgroups) {
  if (config.dimensions > 0) torus_.emplace(launch.devices, config.dimensions);
}

Cycle Links::latency(WorkgroupIndex from, WorkgroupIndex to) const {
  return config_.latency *
         std::max(1U, torus_ ? torus_->hops(from / workgroups_, to / workgroups_) : 0);
}

void Links::send(Cycle time, const Packet& packet) {
  const std::uint64_t rank = rank_of(packet.unit, sent_++);
  journeys_.add(time, rank, {packet, rank, packet.from / workgroups_});
  wake_at(time);
}

Cycle Links::run(Cycle now) {
  while (journeys_.next_time() <= now) hop(journeys_.take(), now);
  return journeys_.next_time();
}

void Links::hop(Journey journey, Cycle now) {
  const Packet& packet = journey.packet;
  const std::uint32_t goal = packet.to / workgroups_;
  std::uint64_t id = rank_of(packet.unit + 1, packet.to);
  if (torus_ && journey.device != goal) {
    const Torus::Hop next = torus_->first_hop(journey.device, goal);
    id = next.link;
    journey.device = next.device;
  } else {
    journey.device = goal;
  }

  Link& link = links_[id];
  link.bytes += packet.bytes;
  const auto bytes = static_cast<double>(packet.bytes);
  const Cycle start = std::max(now, link.bandwidth.drained_to(0));
  Cycle end = std::max(journey.last_byte, link.bandwidth.serve(now, bytes / config_.bandwidth));
  if (journey.device == goal && config_.receive_bandwidth > 0) {
    end = std::max(end, inlets_[packet.to].serve(now, bytes / config_.receive_bandwidth));
  }

  if (journey.last_byte == 0) packet.sender->on_sent(packet.purpose, end);
  journey.last_byte = end + config_.latency;
  if (journey.device == goal) return packet.sender->on_delivered(packet.purpose, journey.last_byte);
  journeys_.add(start + config_.latency, journey.rank, journey);
}

void Links::report(Listener& listener) const {
  for (const auto& [id, link] : links_) {
    listener.on(Usage{Usage::Kind::link, "link", link.bandwidth.busy_cycles(), link.bytes});
  }
}

}  // namespace inflight::model
