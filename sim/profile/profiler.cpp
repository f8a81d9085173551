#include "profile/profiler.h"

#include <algorithm>

#include "config/occupancy.h"
#include "profile/bound.h"
#include "text/numbers.h"

namespace inflight::profile {
namespace {

using model::Cause;

void accumulate(std::vector<model::Fill>& totals, std::span<const model::Fill> fills) {
  totals.resize(fills.size());
  for (std::size_t i = 0; i < fills.size(); ++i) {
    totals[i].peak = std::max(totals[i].peak, fills[i].peak);
    totals[i].full_cycles += fills[i].full_cycles;
  }
}

}  // namespace

std::string cause_name(const Machine& machine, Cause cause, std::uint8_t row) {
  switch (cause) {
    case Cause::wait: return machine.counters.at(row).name;
    case Cause::barrier: return "barrier";
    case Cause::semaphore: return "semaphore";
    case Cause::flag: return "flag";
    case Cause::counter_full: return machine.counters.at(row).name + "_counter_full";
    case Cause::queue_full: return machine.engines.at(row).name + "_queue_full";
    case Cause::dependency: return "dependency";
    case Cause::pipe: return machine.pipes.at(row).name + "_pipe";
    case Cause::issue: return "issue_slot";
    case Cause::branch: return "branch";
    case Cause::sleep: return "sleep";
    case Cause::drain: return "drain";
  }
  return {};
}

Profiler::Profiler(const Launch& launch, const Machine& machine,
                   std::function<void(std::uint32_t, Cycle)> on_progress)
    : launch_(launch),
      machine_(machine),
      on_progress_(std::move(on_progress)),
      path_(launch, occupancy_of(launch, machine).workgroups) {}

inline const Profiler::Transfers* Profiler::transfers_at(const Site* site) const {
  const bool has_any =
      site != nullptr && site->id < transfers_.size() && transfers_[site->id].conflict.accesses > 0;
  return has_any ? &transfers_[site->id] : nullptr;
}

void Profiler::on(const model::Stall& stall) {
  constexpr std::uint64_t kProgressInterval = 1 << 16;
  if (++stall_count_ % kProgressInterval == 0 && on_progress_) {
    on_progress_(static_cast<std::uint32_t>(workgroup_cycles_.size()), stall.end);
  }
  add({stall.cause, stall.row, stall.site, stall.awaited.site, stall.end - stall.begin});
  if (stall.awaited.site != nullptr)
    path_.add(stall, stall.cause == Cause::wait || transfers_at(stall.awaited.site) != nullptr);
}

void Profiler::on_sum(const model::StallSum& sum) {
  add({sum.cause, sum.row, sum.site, nullptr, sum.cycles});
}

inline void Profiler::add(const Bucket& stalls) {
  if (stalls.site->id >= buckets_.size()) buckets_.resize(stalls.site->id + 1);
  auto& buckets = buckets_[stalls.site->id];
  for (Bucket& bucket : buckets) {
    if (bucket.cause != stalls.cause || bucket.row != stalls.row ||
        bucket.awaited != stalls.awaited)
      continue;
    bucket.cycles += stalls.cycles;
    return;
  }
  buckets.push_back(stalls);
}

void Profiler::on_issue(const model::Flight& flight) {
  if (flight.site->id >= transfers_.size()) transfers_.resize(flight.site->id + 1);
  auto& [is_copy, conflict] = transfers_[flight.site->id];
  is_copy = flight.is_copy;
  conflict = {flight.site->line, conflict.accesses + 1, conflict.cycles + flight.conflict_cycles};
  if (!flight.is_copy) return;
  if (flight.unit >= copies_.size()) copies_.resize(flight.unit + 1);
  UnitCopies& unit = copies_[flight.unit];
  for (; !unit.by_end.empty() && unit.by_end.top().first <= flight.begin; unit.by_end.pop()) {
    unit.bytes -= unit.by_end.top().second;
  }
  unit.bytes += flight.bytes;
  profile_.peak_bytes_in_flight = std::max(profile_.peak_bytes_in_flight, unit.bytes);
}

void Profiler::on(const model::Flight& flight) {
  if (!flight.is_copy) return;
  copies_[flight.unit].by_end.emplace(flight.end, flight.bytes);
  byte_cycles_ +=
      static_cast<double>(flight.bytes) * static_cast<double>(flight.end - flight.begin);
}

void Profiler::on(const model::WaveSpan& span) {
  profile_.cycles = std::max(profile_.cycles, span.end);
  profile_.wave_cycles += span.end - span.begin;
  profile_.issue_cycles += span.issue_cycles;
  profile_.compute_cycles += span.compute_cycles;
  accumulate(counters_, span.counters);
  accumulate(queues_, span.queues);
  path_.add(span);
}

void Profiler::on(const model::WorkgroupSpan& span) {
  workgroup_cycles_.push_back(span.end - span.begin);
  path_.add(span);
}

void Profiler::on(const model::Usage& usage) {
  Resource& resource = resources_[{usage.kind, usage.name}];
  ++resource.instances;
  resource.busy_cycles += usage.busy_cycles;
  resource.busiest = std::max(resource.busiest, usage.busy_cycles);
  resource.bytes += usage.bytes;
  const bool is_matrix_pipe = usage.kind == model::Usage::Kind::pipe && usage.name == "matrix";
  profile_.matrix_load +=
      is_matrix_pipe ? usage.busy_cycles : static_cast<double>(usage.computing_cycles);
}

void Profiler::on(const model::Residency& residency) {
  ++profile_.units_used;
  residency_.peak = std::max(residency_.peak, residency.peak);
  residency_.full_cycles += residency.full_cycles;
}

Profile Profiler::finish() {
  std::ranges::sort(workgroup_cycles_);
  profile_.median_workgroup_cycles = workgroup_cycles_.at(workgroup_cycles_.size() / 2);
  profile_.mean_bytes_in_flight =
      byte_cycles_ / static_cast<double>(profile_.cycles * profile_.units_used);
  profile_.matrix_load = std::min(1.0, profile_.matrix_load / static_cast<double>(profile_.cycles) /
                                           machine_.units / machine_.unit.simds / launch_.devices);
  profile_.critical_path = path_.parts();
  sum_stalls();
  sum_conflicts();
  sum_utilisation();
  sum_capacities();
  profile_.bound = describe_bound(profile_, barrier_cycles_on_transfers_);
  return std::move(profile_);
}

void Profiler::sum_stalls() {
  std::map<std::pair<unsigned, std::string>, LineStall> by_line;
  for (auto& buckets : buckets_) {
    std::ranges::stable_sort(buckets, {}, &Bucket::cycles);
    for (const Bucket& bucket : buckets) {
      const std::string cause = cause_name(machine_, bucket.cause, bucket.row);
      profile_.stalls[cause] += bucket.cycles;
      const Transfers* const awaited = transfers_at(bucket.awaited);
      if (bucket.cause == Cause::barrier && awaited != nullptr && awaited->is_copy) {
        barrier_cycles_on_transfers_ += bucket.cycles;
      }
      LineStall& stall = by_line[{bucket.site->line, cause}];
      stall = {bucket.site->line, cause, stall.cycles + bucket.cycles, is_blocking(bucket.cause),
               bucket.awaited != nullptr ? bucket.awaited->line : 0};
    }
  }
  for (auto& [key, stall] : by_line) profile_.line_stalls.push_back(std::move(stall));
  std::ranges::stable_sort(profile_.line_stalls, std::greater(), &LineStall::cycles);
}

void Profiler::sum_conflicts() {
  for (const Transfers& site : transfers_) {
    if (site.conflict.cycles > 0) profile_.bank_conflicts.push_back(site.conflict);
  }
  std::ranges::stable_sort(profile_.bank_conflicts, std::greater(), &BankConflict::cycles);
}

void Profiler::sum_utilisation() {
  static constexpr std::string_view kKinds[] = {"pipe",  "engine", "scratchpad",
                                                "cache", "memory", "link"};
  const auto cycles = static_cast<double>(profile_.cycles);
  for (const auto& [key, resource] : resources_) {
    if (resource.busy_cycles == 0) continue;
    profile_.utilisation.push_back({std::string(kKinds[index_of(key.first)]), key.second,
                                    resource.busy_cycles / resource.instances / cycles,
                                    resource.busiest / cycles, resource.bytes});
  }
}

void Profiler::sum_capacities() {
  const auto add = [&](const char* kind, const std::string& name, std::uint64_t capacity,
                       std::uint64_t peak, Cycle full_cycles) {
    if (peak > 0) profile_.capacities.push_back({kind, name, capacity, peak, full_cycles});
  };
  for (std::size_t i = 0; i < counters_.size(); ++i) {
    const Machine::Counter& counter = machine_.counters.at(i);
    add("counter", counter.name, counter.max, counters_[i].peak, counters_[i].full_cycles);
  }
  for (std::size_t i = 0; i < queues_.size(); ++i) {
    const Machine::Engine& engine = machine_.engines.at(i);
    add("queue", engine.name, engine.queue_depth, queues_[i].peak, queues_[i].full_cycles);
  }
  for (const SpaceId id : launch_.scratchpad_bytes.ids()) {
    const Machine::Space& space = machine_.spaces[id];
    const std::uint64_t each = round_up(launch_.scratchpad_bytes[id], space.step);
    const bool fills = each * (occupancy_of(launch_, machine_).workgroups + 1) > space.size;
    add("scratchpad", space.name, space.size, each * residency_.peak,
        fills ? residency_.full_cycles : 0);
  }
}

}  // namespace inflight::profile
