#include "replay/set_outcome.h"

#include <fmt/core.h>

#include "check/findings/kinds.h"
#include "check/findings/merged_results.h"
#include "replay/replay.h"
#include "text/strings.h"

namespace inflight::replay {
namespace {

LaunchSummary summary_of(const Outcome& outcome, std::string options) {
  return {.kernel = outcome.program->launch().kernel,
          .options = std::move(options),
          .assumed = outcome.assumed(),
          .verdict = outcome.result.verdict,
          .instructions = outcome.result.instructions,
          .cycles = outcome.profile ? std::optional(outcome.profile->cycles) : std::nullopt};
}

class SetReplay {
 public:
  SetReplay(std::shared_ptr<const Input> input, const launch::LaunchSet& set,
            const Examine& examine)
      : input_(std::move(input)), set_(set), examine_(examine) {}

  void add(const launch::ListedLaunch& launch) {
    try {
      replay(launch);
    } catch (const InputError& error) {
      const std::string in_launch =
          launch.options.empty() ? "" : " (with " + join(launch.options, " ") + ")";
      const InputError named(error.where(), error.cause() + in_launch);
      if (launch.kernel.empty()) throw InputError(named);
      refuse(launch, named);
    }
  }

  SetOutcome conclude() {
    if (!outcomes_.whole.program) throw InputError(refusals_.front());
    Outcome& whole = outcomes_.whole;
    whole.result = results_.result(*whole.program, set_.request.check);
    return std::move(outcomes_);
  }

 private:
  void replay(const launch::ListedLaunch& launch) {
    Outcome outcome = replay::bind(input_, set_.request_for(launch));
    if (examine_) {
      examine_(outcome, set_.request.check);
    } else {
      add_check(outcome, set_.request.check);
    }
    outcomes_.launches.push_back(summary_of(outcome, join(launch.options, " ")));
    results_.add(outcome.result);
    if (!outcomes_.whole.program || outcome.result.verdict > outcomes_.whole.result.verdict) {
      outcomes_.shown = outcomes_.launches.size() - 1;
      outcomes_.whole = std::move(outcome);
    }
  }

  void refuse(const launch::ListedLaunch& launch, const InputError& error) {
    refusals_.push_back(error);
    check::Result result;
    result.verdict = check::Verdict::incomplete;
    result.findings.push_back({check::Severity::incomplete, std::string(check::kind::kRefused),
                               error.where().line != 0 ? error.where().line : launch.line,
                               error.cause()});
    outcomes_.launches.push_back({launch.kernel, join(launch.options, " "), "", result.verdict});
    results_.add(result);
  }

  std::shared_ptr<const Input> input_;
  const launch::LaunchSet& set_;
  const Examine& examine_;
  SetOutcome outcomes_;
  check::MergedResults results_;
  std::vector<InputError> refusals_;
};

}  // namespace

std::string SetOutcome::name_of(std::size_t launch) const {
  const LaunchSummary& summary = launches[launch];
  if (launches.front().kernel == launches.back().kernel) return summary.options;
  return std::string(trim(fmt::format("--kernel {} {}", summary.kernel, summary.options)));
}

SetOutcome replay_set(const std::shared_ptr<const Input>& input, const launch::LaunchSet& set,
                      const Examine& examine) {
  SetReplay replay(input, set, examine);
  for (const launch::ListedLaunch& launch : set.launches(*input)) replay.add(launch);
  return replay.conclude();
}

SetOutcome as_set(Outcome outcome) {
  const LaunchSummary summary = summary_of(outcome, "");
  return {std::move(outcome), {summary}};
}

}  // namespace inflight::replay
