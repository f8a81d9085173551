#include "profile/critical_path.h"

#include <algorithm>

namespace inflight::profile {

void CriticalPath::Path::add(PathPart::Kind kind, unsigned line, unsigned wait_line, Cycle cycles) {
  if (cycles == 0) return;
  PathPart& part = parts[{kind, line}];
  part = {kind, line, wait_line, part.cycles + cycles};
}

CriticalPath::Group& CriticalPath::group_of(WaveIndex wave) {
  std::unique_ptr<Group>& group = groups_[wave / launch_.waves];
  if (!group)
    group = std::make_unique<Group>(Group{std::vector<std::vector<Waited>>(launch_.waves), wave});
  return *group;
}

void CriticalPath::add(const model::Stall& stall, bool awaits_transfer) {
  if (waits_ > kMostWaits) return;
  ++waits_;
  const model::Issue& awaited = stall.awaited;
  crosses_workgroups_ |= awaited.wave / launch_.waves / launch_.cluster !=
                         stall.wave / launch_.waves / launch_.cluster;
  group_of(stall.wave)
      .waves[stall.wave % launch_.waves]
      .push_back({stall.begin, stall.end, awaited.time, awaited.wave, awaited.site->line,
                  stall.site->line,
                  awaits_transfer ? PathPart::Kind::transfer : PathPart::Kind::signal});
}

void CriticalPath::add(const model::WaveSpan& span) {
  Group& group = group_of(span.wave);
  if (span.end < group.end) return;
  group.end = span.end;
  group.last_wave = span.wave;
}

const CriticalPath::Waited* CriticalPath::latest_wait(WaveIndex wave, Cycle until) const {
  const std::vector<Waited>& waits = groups_[wave / launch_.waves]->waves[wave % launch_.waves];
  const auto after = std::ranges::upper_bound(waits, until, {}, &Waited::end);
  return after == waits.begin() ? nullptr : &*std::prev(after);
}

CriticalPath::Path CriticalPath::path_before(const model::WorkgroupSpan& span) {
  const Path* before = nullptr;
  for (const Path& other : latest_by_unit_[span.unit]) {
    if (other.end <= span.begin && (before == nullptr || other.end > before->end)) before = &other;
  }
  Path path = before != nullptr ? *before : Path();
  path.add(PathPart::Kind::dispatch, 0, 0, span.begin - path.end);
  return path;
}

void CriticalPath::add(const model::WorkgroupSpan& span) {
  if (waits_ > kMostWaits) return;
  Path path = path_before(span);
  path.end = span.end;
  WaveIndex wave = group_of(span.workgroup * launch_.waves).last_wave;
  Cycle time = span.end;
  for (const Waited* wait = latest_wait(wave, time); wait != nullptr && wait->end > span.begin;
       wait = latest_wait(wave, time)) {
    path.add(PathPart::Kind::work, wait->line, 0, time - wait->end);
    const bool can_follow =
        wait->awaited_time < wait->end && groups_[wait->awaited_wave / launch_.waves];
    time = std::max(span.begin, can_follow ? wait->awaited_time : wait->begin);
    wave = can_follow ? wait->awaited_wave : wave;
    path.add(wait->kind, wait->awaited_line, wait->line, wait->end - time);
  }
  path.add(PathPart::Kind::work, 0, 0, time - span.begin);

  if (path.end >= longest_.end) longest_ = path;
  // A workgroup may outlast several that start after it, so a few more are kept than a unit holds.
  std::deque<Path>& latest = latest_by_unit_[span.unit];
  latest.push_back(std::move(path));
  if (latest.size() > 4 * std::size_t{workgroups_per_unit_}) latest.pop_front();
  if (crosses_workgroups_) return;
  for (const std::vector<Waited>& waits : groups_[span.workgroup]->waves) waits_ -= waits.size();
  groups_[span.workgroup].reset();
}

std::vector<PathPart> CriticalPath::parts() const {
  std::vector<PathPart> all;
  if (waits_ > kMostWaits) return all;
  for (const auto& [key, part] : longest_.parts) all.push_back(part);
  std::ranges::stable_sort(all, std::greater(), &PathPart::cycles);
  return all;
}

}  // namespace inflight::profile
