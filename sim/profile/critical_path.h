#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "model/events.h"
#include "op/program.h"
#include "profile/profile.h"

namespace inflight::profile {

/// Follows the chain of events that ends last, backwards: through a wave's own work to its latest
/// wait, and from there to whatever ended that wait. It does so as each workgroup ends, and then
/// forgets that workgroup's waits.
class CriticalPath {
 public:
  CriticalPath(const Launch& launch, std::uint32_t workgroups_per_unit)
      : launch_(launch),
        workgroups_per_unit_(workgroups_per_unit),
        groups_(launch.all_workgroups()) {}

  /// `awaits_transfer` says what `stall.awaited` is.
  void add(const model::Stall& stall, bool awaits_transfer);
  void add(const model::WaveSpan& span);
  void add(const model::WorkgroupSpan& span);
  std::vector<PathPart> parts() const;

 private:
  static constexpr std::size_t kMostWaits = 1 << 21;

  struct Waited {
    Cycle begin = 0;
    Cycle end = 0;
    Cycle awaited_time = 0;
    WaveIndex awaited_wave = 0;
    unsigned awaited_line = 0;
    unsigned line = 0;
    PathPart::Kind kind = PathPart::Kind::transfer;
  };
  struct Group {
    std::vector<std::vector<Waited>> waves;
    WaveIndex last_wave = 0;
    Cycle end = 0;
  };
  struct Path {
    void add(PathPart::Kind kind, unsigned line, unsigned wait_line, Cycle cycles);

    Cycle end = 0;
    std::map<std::pair<PathPart::Kind, unsigned>, PathPart> parts;
  };

  Group& group_of(WaveIndex wave);
  const Waited* latest_wait(WaveIndex wave, Cycle until) const;
  /// The path of the workgroup whose place this one took, and the time between the two.
  Path path_before(const model::WorkgroupSpan& span);

  const Launch& launch_;
  std::uint32_t workgroups_per_unit_;
  std::vector<std::unique_ptr<Group>> groups_;
  std::size_t waits_ = 0;
  /// Workgroups wait for one another, so a path may lead into one that has ended.
  bool crosses_workgroups_ = false;
  std::map<std::uint32_t, std::deque<Path>> latest_by_unit_;
  Path longest_;
};

}  // namespace inflight::profile
