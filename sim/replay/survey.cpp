#include "replay/survey.h"

#include <fmt/core.h>

#include "check/kinds.h"
#include "check/merged_results.h"
#include "replay/replay.h"
#include "text/strings.h"

namespace inflight::replay {
namespace {

LaunchSummary summary_of(const Outcome& outcome, std::string options) {
  return {.kernel = outcome.program->launch().kernel,
          .options = std::move(options),
          .assumed = outcome.assumed,
          .verdict = outcome.result.verdict,
          .instructions = outcome.result.instructions,
          .cycles = outcome.profile ? std::optional(outcome.profile->cycles) : std::nullopt};
}

class Surveyor {
 public:
  Surveyor(std::shared_ptr<const Input> input, const Plan& plan, const Examine& examine)
      : input_(std::move(input)), plan_(plan), examine_(examine) {}

  void add(const PlannedLaunch& launch) {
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

  Survey conclude() {
    if (!survey_.whole.program) throw InputError(refusals_.front());
    Outcome& whole = survey_.whole;
    whole.result = results_.result(*whole.program, plan_.request.check);
    return std::move(survey_);
  }

 private:
  void replay(const PlannedLaunch& launch) {
    Outcome outcome = replay::bind(input_, plan_.request_for(launch));
    if (examine_) {
      examine_(outcome, plan_.request.check);
    } else {
      add_check(outcome, plan_.request.check);
    }
    survey_.launches.push_back(summary_of(outcome, join(launch.options, " ")));
    results_.add(outcome.result);
    if (!survey_.whole.program || outcome.result.verdict > survey_.whole.result.verdict) {
      survey_.whole = std::move(outcome);
    }
  }

  void refuse(const PlannedLaunch& launch, const InputError& error) {
    refusals_.push_back(error);
    check::Result result;
    result.verdict = check::Verdict::incomplete;
    result.findings.push_back({check::Severity::incomplete, std::string(check::kind::kRefused),
                               error.where().line != 0 ? error.where().line : launch.line,
                               error.cause()});
    survey_.launches.push_back({launch.kernel, join(launch.options, " "), "", result.verdict});
    results_.add(result);
  }

  std::shared_ptr<const Input> input_;
  const Plan& plan_;
  const Examine& examine_;
  Survey survey_;
  check::MergedResults results_;
  std::vector<InputError> refusals_;
};

}  // namespace

std::string Survey::name_of(std::size_t launch) const {
  const LaunchSummary& summary = launches[launch];
  if (launches.front().kernel == launches.back().kernel) return summary.options;
  return std::string(trim(fmt::format("--kernel {} {}", summary.kernel, summary.options)));
}

Survey survey(const std::shared_ptr<const Input>& input, const Plan& plan, const Examine& examine) {
  Surveyor surveyor(input, plan, examine);
  for (const PlannedLaunch& launch : plan.launches(*input)) surveyor.add(launch);
  return surveyor.conclude();
}

Survey survey_of(Outcome outcome) {
  const LaunchSummary summary = summary_of(outcome, "");
  return {std::move(outcome), {summary}};
}

}  // namespace inflight::replay
