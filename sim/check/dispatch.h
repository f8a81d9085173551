#pragma once

#include <optional>
#include <vector>

#include "check/check.h"

namespace inflight::check {

/// Says which cluster starts next. It never starts more than the chip holds, so a launch that
/// needs more deadlocks.
class Dispatch {
 public:
  Dispatch(const Launch& launch, const Machine& machine, const Options& options);

  /// The first workgroup of a cluster, which counts as resident from now on.
  std::optional<WorkgroupIndex> next_cluster();
  void retire(WorkgroupIndex workgroup) { --device_of(workgroup).resident; }
  /// Begins the next launch on each device that has ended one and has more to run. Returns those.
  std::vector<std::uint32_t> begin_repeats();

  bool is_repeat(WorkgroupIndex workgroup) { return device_of(workgroup).launches > 1; }
  /// The workgroups that one device holds at once.
  std::uint64_t slots() const { return slots_; }
  /// Those that are to run and have not started.
  std::uint64_t queued() const;

 private:
  struct Device {
    std::uint32_t started = 0;
    std::uint32_t resident = 0;
    std::uint32_t launches = 1;  ///< That it has begun.
  };

  Device& device_of(WorkgroupIndex workgroup) { return devices_[workgroup / launch_.workgroups]; }
  bool has_room(const Device& device) const { return device.resident + launch_.cluster <= slots_; }

  const Launch& launch_;
  const Options& options_;
  std::uint64_t slots_;
  std::vector<Device> devices_;
};

}  // namespace inflight::check
