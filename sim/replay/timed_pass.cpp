#include "replay/timed_pass.h"

#include <nlohmann/json.hpp>

#include "model/simulate.h"
#include "profile/profiler.h"
#include "replay/child_process.h"

namespace inflight::profile {

// How a profile crosses the pipe; nothing is stored in this form.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineStall, line, cause, cycles, blocking, awaited_line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Utilisation, kind, name, busy, busiest, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capacity, kind, name, capacity, peak, full_cycles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, cycles, median_workgroup_cycles, wave_cycles,
                                   issue_cycles, compute_cycles, stalls, line_stalls, utilisation,
                                   capacities, units_used, mean_bytes_in_flight,
                                   peak_bytes_in_flight, bound)

}  // namespace inflight::profile

namespace inflight::replay {

std::optional<profile::Profile> run_timed_pass(
    const Program& program, const Machine& machine,
    const std::function<void(std::uint32_t, Cycle)>& on_progress) {
  const std::string answer = run_in_child([&] {
    profile::Profiler profiler(program.launch(), machine, on_progress);
    std::string packed;
    if (model::simulate(program, machine, profiler)) {
      nlohmann::json::to_cbor(profiler.finish(), packed);
    }
    return packed;
  });
  if (answer.empty()) return std::nullopt;
  return nlohmann::json::from_cbor(answer).get<profile::Profile>();
}

}  // namespace inflight::replay
