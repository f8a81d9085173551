#include "profile/seconds.h"

#include <algorithm>

#include "config/occupancy.h"

namespace inflight::profile {

void add_seconds(Profile& profile, const Launch& launch, const Machine& machine) {
  /// From this load on, the matrix pipes count as in use.
  constexpr double kInUse = 0.05;
  const double load = profile.matrix_load;
  const auto cycles = static_cast<double>(profile.cycles);
  const double ceiling = 1 - machine.clock_step * std::min(1.0, load / kInUse);
  const double fall = machine.clock_droop * load * cycles / (cycles + machine.clock_ramp);
  // At half its ceiling the chip does as much as its power allows, and more load must not do less.
  profile.clock_hz =
      machine.clock_hz * (2 * fall <= ceiling ? ceiling - fall : ceiling * ceiling / (4 * fall));
  profile.seconds = cycles / profile.clock_hz;

  // The first round's dispatch delays the work, and the others' goes on beside it.
  const double each = machine.dispatch.interval / machine.clock_hz;
  const std::uint32_t first_round =
      std::min(launch.workgroups, machine.units * occupancy_of(launch, machine).workgroups);
  profile.kernel_seconds = static_cast<double>(machine.dispatch.launch) / machine.clock_hz +
                           std::max(profile.seconds + first_round * each, launch.workgroups * each);
}

}  // namespace inflight::profile
