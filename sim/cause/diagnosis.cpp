#include "cause/diagnosis.h"

#include <algorithm>

#include "cause/amended.h"
#include "cause/causes.h"
#include "cause/history.h"
#include "cause/placement.h"
#include "cause/rings.h"
#include "cause/source_units.h"
#include "replay/timing.h"

namespace inflight::cause {

namespace {

class Diagnosis {
 public:
  Diagnosis(replay::Outcome& outcome, const check::Options& options)
      : outcome_(outcome), result_(outcome.result), options_(options), sources_(*outcome.program) {}

  void run() {
    std::set<WorkgroupIndex> workgroups;
    for (const check::Finding& finding : result_.findings) add_workgroups(finding, workgroups);
    const auto needs_units = [&](const check::WaitUse& wait) {
      return wait.loosest && wait.slack() != 0 && has_own_units(sources_, wait.line);
    };
    if (std::ranges::any_of(result_.waits, needs_units)) workgroups.insert(0);
    if (workgroups.empty() || !can_afford(workgroups)) return;

    const History history = record_history(outcome_, options_, workgroups);
    for (check::WaitUse& wait : result_.waits) {
      if (needs_units(wait))
        wait.in_source = in_own_units(wait, sources_, history, *outcome_.machine);
    }
    for (const check::Severity severity : {check::Severity::error, check::Severity::warning}) {
      // A finding that needs other options is not in this history.
      std::vector<check::Finding*> races;
      for (check::Finding& finding : result_.findings) {
        if (finding.severity == severity && !finding.race.occurrences.empty() &&
            history.found.contains(finding.line_pair()))
          races.push_back(&finding);
      }
      blame_short_rings(races, history, outcome_.program->launch().waves);
      place_mends(races, history, *outcome_.machine);
    }
    for (const Cause& cause : causes_of(result_.findings, sources_)) {
      const auto is_in_history = [&](std::size_t i) {
        return history.found.contains(result_.findings[i].line_pair());
      };
      if ((cause.edit == check::Edit::count || cause.edit == check::Edit::wait) &&
          std::ranges::all_of(cause.findings, is_in_history))
        try_mend(cause);
    }
  }

 private:
  using Mend = check::Mend;

  void add_workgroups(const check::Finding& finding, std::set<WorkgroupIndex>& workgroups) const {
    if (finding.race.occurrences.empty() || finding.severity == check::Severity::incomplete) return;
    const std::uint32_t waves = outcome_.program->launch().waves;
    const auto [earlier, later] = finding.race.occurrences.front();
    workgroups.insert({earlier.wave / waves, later.wave / waves});
  }

  bool can_afford(const std::set<WorkgroupIndex>& workgroups) {
    const std::uint64_t all = outcome_.program->launch().all_workgroups();
    return spend(result_.instructions / all *
                 (result_.doubts.examples.empty() ? all : workgroups.size()));
  }

  bool spend(std::uint64_t instructions) {
    if (instructions > budget_) return false;
    budget_ -= instructions;
    return true;
  }

  std::pair<unsigned, CounterId> place_of(std::size_t index) const {
    const check::Finding& finding = result_.findings[index];
    return {finding.mend.line != 0 ? finding.mend.line : finding.line, finding.mend.counter};
  }

  /// A wait on one counter may stand for a wait on another, which that one implies.
  const check::WaitUse* wait_at(const std::pair<unsigned, CounterId>& place,
                                const check::Result& result) const {
    const auto found = std::ranges::find_if(result.waits, [&](const check::WaitUse& wait) {
      return wait.line == place.first &&
             (wait.counter == place.second ||
              outcome_.machine->counters[wait.counter].implies == place.second);
    });
    return found == result.waits.end() ? nullptr : &*found;
  }

  /// Each wait as the advice has it or, for a new one, drained.
  Amendments first_attempt(const Cause& cause) {
    Amendments amendments;
    for (const std::size_t i : cause.findings) {
      Mend& mend = result_.findings[i].mend;
      const check::WaitUse* const wait = wait_at(place_of(i), result_);
      if (cause.edit == check::Edit::wait || wait == nullptr) {
        amendments.added[place_of(i)] = mend.count = 0;
        continue;
      }
      if (wait->slack() < 0)
        mend = {mend.edit, mend.line, mend.counter, wait->value, *wait->loosest};
      std::uint32_t& by = amendments.lowered[{wait->line, wait->counter}];
      by = std::max(by, mend.was - mend.count);
    }
    return amendments;
  }

  void try_mend(const Cause& cause) {
    Amendments amendments = first_attempt(cause);
    std::set<WorkgroupIndex> workgroups;
    for (const std::size_t i : cause.findings) add_workgroups(result_.findings[i], workgroups);
    if (!can_afford(workgroups)) return;
    const check::Result trial =
        check::check(AmendedProgram(*outcome_.program, amendments), *outcome_.machine,
                     narrowed(outcome_, options_, workgroups));
    std::set<std::pair<unsigned, unsigned>> remaining;
    for (const check::Finding& finding : trial.findings) remaining.insert(finding.line_pair());
    for (auto& [place, count] : amendments.added) {
      if (const check::WaitUse* const wait = wait_at(place, trial))
        count = wait->loosest.value_or(0);
    }

    const std::optional<double> cost = cost_of(amendments);
    for (const std::size_t i : cause.findings) {
      check::Finding& finding = result_.findings[i];
      if (amendments.added.contains(place_of(i)))
        finding.mend.count = amendments.added[place_of(i)];
      finding.mend.is_proven =
          trial.finished == result_.finished && !remaining.contains(finding.line_pair());
      finding.mend.cost = cost;
    }
  }

  std::optional<double> cost_of(const Amendments& amendments) {
    if (!outcome_.profile || !spend(2 * result_.instructions)) return std::nullopt;
    const std::optional<Cycle> cycles = replay::cycles_instead(
        outcome_, AmendedProgram(*outcome_.program, amendments), *outcome_.machine);
    if (!cycles) return std::nullopt;
    return static_cast<double>(*cycles) / static_cast<double>(outcome_.profile->cycles) - 1;
  }

  replay::Outcome& outcome_;
  check::Result& result_;
  const check::Options& options_;
  Sources sources_;
  std::uint64_t budget_ = 12'000'000;  // instructions: about a second
};

}  // namespace

void diagnose(replay::Outcome& outcome, const check::Options& options) {
  Diagnosis(outcome, options).run();
  replay::add_cost_of_conflicts(outcome);
}

}  // namespace inflight::cause
