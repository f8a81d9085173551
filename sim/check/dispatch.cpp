#include "check/dispatch.h"

#include <algorithm>
#include <utility>

#include "config/occupancy.h"

namespace inflight::check {

Dispatch::Dispatch(const Launch& launch, const Machine& machine, const Options& options)
    : launch_(launch),
      options_(options),
      slots_(std::uint64_t{machine.units} * occupancy_of(launch, machine).workgroups),
      devices_(launch.devices) {}

std::optional<WorkgroupIndex> Dispatch::next_cluster() {
  const auto device = std::ranges::min_element(
      devices_, {}, [&](const Device& d) { return has_room(d) ? d.started : launch_.workgroups; });
  if (!has_room(*device) || device->started == launch_.workgroups) return std::nullopt;
  const auto first = static_cast<WorkgroupIndex>((device - devices_.begin()) * launch_.workgroups);
  if (!options_.only.empty()) {
    const auto next = options_.only.lower_bound(first + device->started);
    device->started =
        next == options_.only.end() ? launch_.workgroups : launch_.first_in_cluster(*next) - first;
    if (device->started == launch_.workgroups) return std::nullopt;
  }
  device->resident += launch_.cluster;
  return first + std::exchange(device->started, device->started + launch_.cluster);
}

std::vector<std::uint32_t> Dispatch::begin_repeats() {
  std::vector<std::uint32_t> begun;
  for (std::uint32_t number = 0; options_.repeats && number < devices_.size(); ++number) {
    Device& device = devices_[number];
    const bool has_ended = device.resident == 0 && device.started == launch_.workgroups;
    if (!has_ended || device.launches == options_.repeats) continue;
    device = {.launches = device.launches + 1};
    begun.push_back(number);
  }
  return begun;
}

std::uint64_t Dispatch::queued() const {
  if (!options_.only.empty()) return 0;
  std::uint64_t queued = 0;
  for (const Device& device : devices_) queued += launch_.workgroups - device.started;
  return queued;
}

}  // namespace inflight::check
