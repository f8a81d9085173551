#include "tape/lockstep.h"

#include <algorithm>
#include <map>
#include <utility>

namespace inflight::tape {

std::vector<Lockstep> form_locksteps(const Tape& tape, const Launch& launch, std::uint32_t size,
                                     std::uint32_t partitions) {
  const auto runs_less = [&](WorkgroupIndex a, WorkgroupIndex b) {
    for (WaveIndex wave = 0; wave < launch.cluster * launch.waves; ++wave) {
      const auto order = tape.track(a * launch.waves + wave).passages <=>
                         tape.track(b * launch.waves + wave).passages;
      if (order != 0) return order < 0;
    }
    return false;
  };
  std::vector<std::vector<Lockstep>> by_partition(partitions);
  for (std::uint32_t partition = 0; partition < partitions; ++partition) {
    std::vector<Lockstep>& formed = by_partition[partition];
    std::map<WorkgroupIndex, std::size_t, decltype(runs_less)> latest_of_class(runs_less);
    for (WorkgroupIndex first = partition * launch.cluster; first < launch.workgroups;
         first += partitions * launch.cluster) {
      const auto [latest, is_new] = latest_of_class.try_emplace(first);
      if (is_new || formed[latest->second].size() == size) {
        latest->second = formed.size();
        formed.emplace_back();
      }
      formed[latest->second].push_back(first);
    }
  }

  std::vector<Lockstep> all;
  for (std::size_t round = 0, before = SIZE_MAX; std::exchange(before, all.size()) != all.size();
       ++round) {
    for (std::vector<Lockstep>& formed : by_partition) {
      if (round >= formed.size()) continue;
      Lockstep& lockstep = all.emplace_back(std::move(formed[round]));
      // The same place in each could be the one that always hits in the cache, or never does.
      std::swap(lockstep.front(), lockstep[all.size() % lockstep.size()]);
    }
  }
  return all;
}

}  // namespace inflight::tape
