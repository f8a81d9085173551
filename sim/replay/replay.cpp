#include "replay/replay.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include "check/findings/kinds.h"
#include "config/build_machine.h"
#include "frontend/trace/writer.h"
#include "replay/assume.h"
#include "replay/kinds.h"
#include "replay/search/exploration.h"
#include "replay/search/neighbours.h"
#include "replay/search/variants.h"
#include "text/strings.h"

namespace inflight::replay {
namespace {

void check_for(Purpose purpose, Outcome& outcome, const check::Options& options) {
  if (purpose == Purpose::replay && !outcome.options.ranges.empty()) {
    const Range& range = outcome.options.ranges.front();
    throw InputError(
        fmt::format("{} {}: only 'check' and 'fix' take any:, since a replay needs one value",
                    range.flag, range.key));
  }
  const spdlog::stopwatch watch;
  outcome.result = check::check(*outcome.program, *outcome.machine, options);
  spdlog::debug("checked {} instructions in {:.3f} s", outcome.result.instructions, watch);
  explore_paths(outcome, options, purpose);
  try_neighbours(outcome, options);
  try_variants(outcome, options);
}

}  // namespace
config::Settings settings_for(const launch::Request& request, const std::string& target) {
  const std::vector<std::string> chips = config::built_in_names();
  if (request.config.empty() && std::ranges::find(chips, target) == chips.end()) {
    throw InputError(
        fmt::format("{}; give --config with a file or one of {}",
                    target.empty() ? "the input names no chip" : "there is no config for " + target,
                    join(chips)));
  }
  config::Settings settings =
      config::Settings::load(request.config.empty() ? target : request.config);
  for (const std::string& assignment : request.overrides) settings.set(assignment);
  return settings;
}

Outcome bind(std::shared_ptr<const Input> input, const launch::Request& request) {
  const spdlog::stopwatch watch;
  if (const std::string nearest = input->nearest_target();
      request.config.empty() && !nearest.empty()) {
    throw InputError(
        fmt::format("there is no config for {}; --config {} is the nearest, and its times will not "
                    "be this chip's",
                    input->target(), nearest));
  }
  const config::Settings settings = settings_for(request, input->target());
  auto machine = std::make_shared<Machine>(config::build_machine(settings));
  require_valid_severities(request.check, *machine);
  Outcome outcome{.input = std::move(input),
                  .machine = machine,
                  .options = request.launch,
                  .chip = machine,
                  .is_exact = request.exact};
  for (const config::Setting& setting : settings.all()) {
    if (setting.is_override) outcome.idle_keys.push_back(setting.path);
  }
  if (!outcome.idle_keys.empty())
    outcome.idle_keys = config::idle_keys(settings, std::move(outcome.idle_keys));
  if (request.launch.assume) outcome.assumptions = assume_inputs(outcome);
  for (const Assumption& assumption : outcome.assumptions)
    outcome.options = launch::with_options(std::move(outcome.options), {&assumption.option, 1});
  outcome.program = outcome.bind(outcome.options);
  if (outcome.program->launch().on_coprocessor)
    outcome.machine = std::make_shared<Machine>(machine->as_coprocessor());
  spdlog::debug("bound {} to {} in {:.3f} s", outcome.program->launch().kernel, machine->name,
                watch);
  return outcome;
}

void add_check(Outcome& outcome, const check::Options& options) {
  check_for(Purpose::verdict, outcome, options);
}

std::string add_check_with_trace(Outcome& outcome, check::Options options) {
  check_for(Purpose::replay, outcome, options);
  const check::Result& result = outcome.result;
  trace::Writer writer(*outcome.program, *outcome.machine);
  if (result.verdict <= check::Verdict::incomplete) writer.mark_equal(result.doubts.compared_lines);
  options.on_op = [&](WaveIndex wave, const Op& op) { writer.add(wave, op); };
  check::check(*outcome.program, *outcome.machine, options);
  for (const check::Finding& finding : result.findings) {
    // A trace has no values, and so cannot show that one is used.
    if (finding.severity == check::Severity::incomplete ||
        (finding.severity == check::Severity::error && finding.kind == check::kind::kUnwrittenRead))
      writer.mark_incomplete(finding.message);
  }
  if (result.schedule) writer.mark_schedule(*result.schedule);
  return writer.text();
}

void add_check_and_timing(Outcome& outcome, check::Options options,
                          const OnTimedProgress& on_progress,
                          const model::MemoryBinder* own_memory) {
  const auto tape = std::make_shared<tape::Tape>(outcome.program->launch());
  options.tape = tape.get();

  check_for(Purpose::replay, outcome, options);
  require_work_for_all(outcome, options);
  outcome.tape = tape->is_whole() ? tape : nullptr;
  add_timing(outcome, on_progress, own_memory);
}

}  // namespace inflight::replay
