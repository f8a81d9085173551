#include "check/findings/merged_results.h"

#include <fmt/core.h>

#include "check/advice/kept_waits.h"
#include "check/findings/findings.h"
#include "check/findings/kinds.h"

namespace inflight::check {
namespace {

Finding strict_wait(const WaitUse& wait, const Program& program, Severity severity) {
  const std::string written = program.spell({wait.counter, wait.value});
  Finding finding{severity, std::string(kind::kStrictWait), wait.line,
                  wait.loosest ? fmt::format("{} could be {}", written,
                                             program.spell({wait.counter, *wait.loosest}))
                               : fmt::format("nothing relies on {} alone", written)};
  if (wait.guard) {
    finding.notes.push_back({wait.guard->producer, "it must still cover " + wait.guard->data});
  }
  return finding;
}

}  // namespace

void MergedResults::add(const Result& launch) {
  totals_.verdict = std::max(totals_.verdict, launch.verdict);
  totals_.finished = launch.finished && (totals_.finished || launches_ == 0);
  totals_.instructions += launch.instructions;
  totals_.unchecked_accesses += launch.unchecked_accesses;
  totals_.waives_doubts |= launch.waives_doubts;
  // Each launch numbers its inputs in its own way.
  totals_.unchecked_inputs = launches_ == 0 ? launch.unchecked_inputs : 0;
  for (const Finding& finding : launch.findings) add(finding);
  for (const WaitUse& wait : launch.waits) add(wait);
  for (const Waypoint& point : launch.waypoints) {
    waypoints_[{point.line, point.kind}] |= point.reached;
  }
  for (const Note& note : launch.assumptions) {
    if (assumptions_.emplace(note.line, note.text).second) totals_.assumptions.push_back(note);
  }
  add_outlines(totals_, launch);
  ++launches_;
}

void MergedResults::add(const Finding& finding) {
  // A race names other bytes and waves in each launch, but is one fault, be it raw in one and war
  // in another.
  const auto [entry, is_new] = finding_index_.try_emplace(
      {finding.race.occurrences.empty() ? finding.kind : std::string(name_of(finding.severity)),
       finding.line_pair(), finding.notes.empty() ? finding.message : ""},
      totals_.findings.size());
  if (is_new) {
    totals_.findings.push_back(finding);
    totals_.findings.back().launches = {launches_};
    return;
  }
  Finding& merged = totals_.findings[entry->second];
  merged.count += finding.count;
  merged.is_known &= finding.is_known;
  if (finding.margin) merged.margin = std::min(merged.margin.value_or(INT64_MAX), *finding.margin);
  if (merged.mend.edit == Edit::count && merged.mend.line == finding.mend.line &&
      finding.mend.count < merged.mend.count)
    merged.mend = finding.mend;
  merged.severity = std::max(merged.severity, finding.severity);
  if (merged.launches.back() != launches_) merged.launches.push_back(launches_);
}

void MergedResults::add(const WaitUse& wait) {
  waits_.try_emplace({wait.line, wait.counter}, wait).first->second.merge(wait);
}

Result MergedResults::result(const Program& program, const Options& options) const {
  Result result = totals_;
  for (const auto& [key, wait] : waits_) result.waits.push_back(wait);
  for (const auto& [key, reached] : waypoints_) {
    result.waypoints.push_back({key.first, key.second, reached});
  }
  keep_unchecked_waits(result);
  Findings findings(options);
  for (const Finding& finding : totals_.findings) findings.add(finding);
  if (totals_.verdict == Verdict::clean) {
    for (const WaitUse& wait : result.waits) {
      if (wait.slack() > 0) findings.add(strict_wait(wait, program, Severity::ignored));
    }
  }
  findings.conclude(result);
  return result;
}

}  // namespace inflight::check
