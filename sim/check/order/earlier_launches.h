#pragma once

#include <vector>

#include "check/order/wave_order.h"

namespace inflight::check {

/// What each device has left behind it when it runs a launch again. A launch follows all that its
/// own device did before, and nothing that other devices are still doing.
class EarlierLaunches {
 public:
  EarlierLaunches(const Machine& machine, const Launch& launch)
      : machine_(machine), launch_(launch), devices_(launch.devices) {}

  /// Something that is known once the workgroup has ended.
  void add(WorkgroupIndex workgroup, SparseClock known) {
    devices_[workgroup / launch_.workgroups].ending.push_back(std::move(known));
  }
  void end_launch(std::uint32_t device) {
    auto& [ended, ending] = devices_[device];
    ended = ended.joined(SparseClock::union_of(ending));
    ending.clear();
  }

  const SparseClock& known_to(WorkgroupIndex workgroup) const {
    return devices_[workgroup / launch_.workgroups].ended;
  }
  /// Whether that step of a wave lies in a launch that has ended.
  bool include(WaveIndex wave, Epoch step) const {
    return known_to(wave / launch_.waves).covers({WaveOrder::steps_of(machine_, wave), step});
  }

 private:
  struct Device {
    SparseClock ended;
    std::vector<SparseClock> ending;
  };

  const Machine& machine_;
  const Launch& launch_;
  std::vector<Device> devices_;
};

}  // namespace inflight::check
