#include "replay/estimate.h"

#include <numeric>

#include "config/occupancy.h"
#include "text/numbers.h"

namespace inflight::replay {

std::optional<Sample> choose_sample(const tape::Tape& tape, const Launch& launch,
                                    const Machine& machine, std::uint64_t work) {
  constexpr std::uint64_t kMostInStep = 32;
  /// Less would save little time, and a larger sample is nearer the truth.
  constexpr std::uint64_t kLeastWork = 2'000'000;
  constexpr std::uint32_t kFewestUnits = 8;
  /// A lockstep takes a whole place on a unit even if it is not full, so nearly all must be.
  constexpr double kLeastFill = 0.96;
  if (launch.devices > 1 || launch.peers_share_scratchpads) return std::nullopt;

  const std::uint32_t instances = machine.caches.empty() ? 1 : machine.caches.front().instances;
  const std::uint32_t partitions =
      std::gcd(std::gcd(machine.dispatch.partitions, machine.units), instances);
  const std::uint32_t clusters = launch.workgroups / launch.cluster;
  const std::uint32_t slots = occupancy_of(launch, machine).workgroups;
  const auto resident_clusters = [&](std::uint32_t units) {
    return units / partitions * slots / launch.cluster;
  };
  for (auto one_in = static_cast<std::uint32_t>(std::min(kMostInStep, work / kLeastWork));
       one_in > 1; --one_in) {
    const std::uint32_t units = machine.units / one_in;
    if (machine.units % (one_in * std::lcm(partitions, instances)) != 0 ||
        std::min(units, launch.workgroups / one_in) < std::max(kFewestUnits, 2 * instances) ||
        resident_clusters(units) * one_in != resident_clusters(machine.units) ||
        units / partitions < launch.cluster) {
      continue;
    }
    std::vector<tape::Lockstep> locksteps = tape::form_locksteps(tape, launch, one_in, partitions);
    if (clusters < kLeastFill * static_cast<double>(locksteps.size() * one_in)) continue;
    // One workgroup too many for the units would cost a whole further round.
    if (divide_up(locksteps.size() * launch.cluster, std::size_t{units}) !=
        divide_up(launch.workgroups, machine.units))
      continue;
    Sample sample{one_in, machine, launch, std::move(locksteps)};
    sample.machine.units = units;
    sample.machine.dispatch.partitions = partitions;
    sample.launch.workgroups = static_cast<std::uint32_t>(sample.locksteps.size()) * launch.cluster;
    return sample;
  }
  return std::nullopt;
}

void scale_up(profile::Profile& profile, std::uint32_t one_in) {
  profile.one_unit_in = one_in;
  profile.units_used *= one_in;
  for (Cycle* const sum : {&profile.wave_cycles, &profile.issue_cycles, &profile.compute_cycles})
    *sum *= one_in;
  for (auto& [cause, cycles] : profile.stalls) cycles *= one_in;
  for (profile::LineStall& stall : profile.line_stalls) stall.cycles *= one_in;
  for (profile::BankConflict& conflict : profile.bank_conflicts)
    conflict = {conflict.line, conflict.accesses * one_in, conflict.cycles * one_in};
  for (profile::Capacity& capacity : profile.capacities) capacity.full_cycles *= one_in;
  for (profile::Utilisation& use : profile.utilisation) {
    if (use.kind != "cache" && use.kind != "memory") use.bytes *= one_in;
  }
}

}  // namespace inflight::replay
