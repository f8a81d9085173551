#pragma once

#include <algorithm>
#include <cstdint>
#include "op/ids.h"
#include "text/numbers.h"

namespace inflight::model {

/// A resource that serves one request at a time, first come, first served.
class Bandwidth {
 public:
  /// Queues `cycles` of service, and returns when it ends, rounded up.
  Cycle serve(Cycle now, double cycles) {
    const auto ticks =
        std::max<std::uint64_t>(1, static_cast<std::uint64_t>(cycles * kTicksPerCycle));
    busy_ += ticks;
    free_ = std::max(free_, now * kTicksPerCycle) + ticks;
    return divide_up(free_, kTicksPerCycle);
  }

  /// From when on at most `backlog` cycles of work are left.
  Cycle drained_to(Cycle backlog) const {
    const Cycle free = divide_up(free_, kTicksPerCycle);
    return free - std::min(free, backlog);
  }

  double busy_cycles() const { return static_cast<double>(busy_) / kTicksPerCycle; }

 private:
  /// A wide memory serves many requests in one cycle.
  static constexpr std::uint64_t kTicksPerCycle = 4096;

  std::uint64_t free_ = 0;
  std::uint64_t busy_ = 0;
};

}  // namespace inflight::model
