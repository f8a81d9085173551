#include "profile/bound.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/strings.h"

namespace inflight::profile {

std::string describe_bound(const Profile& profile, Cycle barrier_cycles_on_transfers) {
  constexpr double kSaturated = 0.8;
  const auto busiest = std::ranges::max_element(profile.utilisation, {}, &Utilisation::busiest);
  if (busiest != profile.utilisation.end() && busiest->busiest >= kSaturated) {
    const std::string name = is_one_of(busiest->kind, {"pipe", "engine"})
                                 ? fmt::format("the {} {}", busiest->name, busiest->kind)
                                 : busiest->name;
    return fmt::format("{}: {} is {:.0f}% busy", busiest->kind == "pipe" ? "compute" : "bandwidth",
                       name, 100 * busiest->busiest);
  }

  Cycle waiting = 0;
  Cycle synchronising = 0;
  for (const auto& [cause, cycles] : profile.stalls) {
    if (is_one_of(cause, {"barrier", "flag", "sleep"})) {
      synchronising += cycles;
    } else if (!is_one_of(cause, {"dependency", "issue_slot", "branch"}) &&
               !cause.ends_with("_pipe")) {
      waiting += cycles;
    }
  }
  waiting += barrier_cycles_on_transfers;
  synchronising -= barrier_cycles_on_transfers;
  const Cycle working = profile.wave_cycles - waiting - synchronising;
  const Cycle most = std::max({waiting, synchronising, working});
  const double share = 100.0 * static_cast<double>(most) / static_cast<double>(profile.wave_cycles);
  if (most == waiting)
    return fmt::format("latency: waves wait for transfers {:.0f}% of the time", share);
  if (most == synchronising) {
    return fmt::format("synchronisation: waves wait for one another {:.0f}% of the time", share);
  }
  return fmt::format("issue: waves run their own instructions {:.0f}% of the time", share);
}

}  // namespace inflight::profile
