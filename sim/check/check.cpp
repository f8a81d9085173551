#include "check/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include "check/advice/kept_waits.h"
#include "check/findings/findings.h"
#include "check/findings/kinds.h"
#include "check/pass.h"

namespace inflight::check {

namespace {

/// Repeats a pass until it has nothing more to tell the next. `facts` become what the last was
/// given.
Result settle(const Program& program, const Machine& machine, const Options& options,
              Schedule schedule, PriorPassFacts& facts) {
  constexpr int kMaxPasses = 64;
  for (int count = 1;; ++count) {
    PassOutcome outcome = run_pass(program, machine, options, facts, schedule);
    if (outcome.settles(facts)) return std::move(outcome.result);
    if (count < kMaxPasses) {
      facts = std::move(outcome.facts);
      continue;
    }
    outcome.result.verdict = std::max(outcome.result.verdict, Verdict::incomplete);
    outcome.result.findings.push_back(
        {Severity::incomplete, std::string(kind::kUnsupported), 0,
         fmt::format("the order of signals had not settled after {} passes", kMaxPasses)});
    return std::move(outcome.result);
  }
}

}  // namespace

void add_replay(Result& result, const Result& other) {
  const auto key = [](const WaitUse& wait) { return std::pair(wait.line, wait.counter); };
  for (const WaitUse& wait : other.waits) {
    const auto same = std::ranges::find(result.waits, key(wait), key);
    same == result.waits.end() ? result.waits.push_back(wait) : same->merge(wait);
  }
  std::ranges::stable_sort(result.waits, {}, &WaitUse::line);

  std::set<std::pair<unsigned, Waypoint::Kind>> reached;
  for (const Waypoint& point : other.waypoints) {
    if (point.reached) reached.emplace(point.line, point.kind);
  }
  for (Waypoint& point : result.waypoints)
    point.reached |= reached.contains({point.line, point.kind});
  result.unchecked_accesses = std::max(result.unchecked_accesses, other.unchecked_accesses);

  for (const Finding& finding : other.findings) {
    if (std::ranges::count(result.findings, finding.kind, &Finding::kind) == 0)
      result.findings.push_back(finding);
  }
  result.waives_doubts |= other.waives_doubts;
  result.doubts.add(other.doubts);
  add_outlines(result, other);
}

Result check(const Program& program, const Machine& machine, const Options& options) {
  Options quiet = options;
  quiet.on_op = nullptr;
  const std::optional<Schedule> fixed = program.launch().schedule;
  Schedule schedule = fixed.value_or(Schedule::early);
  PriorPassFacts facts;
  Result result = settle(program, machine, quiet, schedule, facts);

  // A test that happened to succeed is no wait, unless the code is right when it fails too.
  if (result.schedule && !fixed && result.verdict == Verdict::clean) {
    quiet.tape = nullptr;
    PriorPassFacts late_facts{facts.written_regions, facts.vague_regions, {}, facts.has_no_classes};
    Result late = settle(program, machine, quiet, Schedule::late, late_facts);
    if (late.verdict == Verdict::clean) {
      add_replay(result, late);
    } else {
      result = std::move(late);
      schedule = Schedule::late;
      facts = std::move(late_facts);
    }
  }
  if (options.on_op) run_pass(program, machine, options, facts, schedule);
  return result;
}

void revise(Result& result, std::vector<Finding> findings, const Options& options) {
  Findings rated(options);
  for (Finding& finding : findings) rated.add(std::move(finding));
  rated.conclude(result);
}

}  // namespace inflight::check
