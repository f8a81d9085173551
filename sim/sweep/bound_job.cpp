#include "sweep/bound_job.h"

#include <fmt/format.h>

#include "config/occupancy.h"
#include "replay/formats.h"
#include "replay/replay.h"
#include "report/caveats.h"
#include "report/style.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::sweep {
namespace {

void apply_variable(launch::Request& request, const Variable& variable,
                    const std::vector<KernelInfo>& kernels) {
  bool is_parameter = false;
  bool is_argument = parse_integer(variable.name).has_value();
  for (const KernelInfo& kernel : kernels) {
    for (const auto& fact : kernel.facts) is_parameter |= fact.first == "param " + variable.name;
    is_argument |= std::ranges::count(kernel.arguments, variable.name, &ArgumentInfo::name) > 0;
  }
  if (!is_parameter && !is_argument && variable.is_placeholder) return;
  // A name that means nothing goes to the front end, which knows what to suggest.
  launch::apply_option(request, is_argument && !is_parameter ? "--arg" : "-D",
                       variable.name + "=" + variable.value);
}

/// The facts that someone chose, rather than those that follow from the choice, and that still
/// hold.
std::map<std::string, std::string> choices_in(const KernelInfo& kernel,
                                              const LaunchOptions& launch) {
  std::map<std::string, std::string> choices;
  for (const auto& [fact, value] : kernel.facts) {
    std::string_view name = fact;
    const bool is_choice = consume_prefix(name, "param ") || name.starts_with("num_") ||
                           is_one_of(name, {"waves_per_eu", "matrix_instr_nonkdim", "kpack",
                                            "maxnreg", "schedule_hint", "triton_version"});
    if (is_choice && !launch.parameters.contains(std::string(name))) choices.emplace(name, value);
  }
  return choices;
}

Status status_of(check::Verdict verdict) {
  constexpr Status kStatuses[] = {Status::clean, Status::incomplete, Status::hazard,
                                  Status::deadlock};
  return kStatuses[index_of(verdict)];
}

std::string text_of(const check::Finding& finding) {
  return fmt::format("{} [{}]", report::with_line({finding.line, finding.message}), finding.kind);
}

std::string unchecked_in(const check::Result& result) {
  if (result.verdict != check::Verdict::clean) return {};
  if (result.waives_doubts) return "a finding that makes it incomplete was waived";
  return result.unchecked_accesses > 0 ? "some global addresses are not known" : "";
}

std::string gravest_finding(const check::Result& result) {
  if (result.verdict == check::Verdict::clean) return {};
  const auto finding = std::ranges::max_element(result.findings, {}, &check::Finding::severity);
  if (finding == result.findings.end()) return {};
  return text_of(*finding);
}

void describe_launch(const replay::Outcome& outcome, Result& result) {
  const Launch& launch = outcome.program->launch();
  const Occupancy occupancy = occupancy_of(launch, *outcome.machine);
  result.kernel = launch.kernel;
  for (const std::uint64_t bytes : launch.scratchpad_bytes) result.on_chip_bytes += bytes;
  result.occupancy = occupancy.workgroups;
  result.occupancy_limit = occupancy.limit;
  result.resident = static_cast<std::uint32_t>(std::min<std::uint64_t>(
      occupancy.workgroups, divide_up(launch.workgroups, outcome.machine->units)));
  result.workgroups = launch.all_workgroups();
}

}  // namespace

BoundJob::BoundJob(const Job& job) : job_(job) {
  try {
    bind();
  } catch (const InputError& error) {
    const Result refusal = refusal_of(error);
    result_.status = refusal.status;
    result_.message = refusal.message;
    result_.where = refusal.where;
  }
}

void BoundJob::bind() {
  const std::shared_ptr<const Input> input = replay::open_input(job_.file);
  const std::vector<KernelInfo> kernels = input->kernels();
  launch::apply_options(request_, job_.options);
  for (const Variable& variable : job_.variables) apply_variable(request_, variable, kernels);
  // Known before the launch, so that a file that does not fit has its labels too.
  for (const KernelInfo& kernel : kernels) {
    if (!request_.launch.kernel.empty() && kernel.name != request_.launch.kernel) continue;
    result_.facts.merge(choices_in(kernel, request_.launch));
    if (kernels.size() == 1) result_.kernel = kernel.name;
  }
  result_.config = request_.config.empty() ? input->target() : request_.config;
  outcome_ = replay::bind(input, request_);
  result_.fills_chip = request_.launch.fill_chip;
  describe_launch(outcome_, result_);
}

std::optional<Result> BoundJob::refusal() const {
  return result_.has_verdict() ? std::nullopt : std::optional(result_);
}

std::vector<std::string> BoundJob::inputs() const {
  std::vector<std::string> inputs = {encode(result_)};
  for (const std::string_view text : outcome_.input->texts()) inputs.emplace_back(text);
  const config::Settings settings = replay::settings_for(request_, outcome_.input->target());
  for (const config::Setting& setting : settings.all())
    inputs.push_back(setting.path + "=" + setting.value);
  for (const auto& [key, words] : request_.launch.data)
    inputs.push_back(fmt::to_string(fmt::join(words, ",")));
  for (const auto& [place, words] : request_.launch.device_data)
    inputs.push_back(fmt::to_string(fmt::join(words, ",")));
  for (const auto& [key, bytes] : request_.launch.argument_bytes) inputs.push_back(bytes);
  inputs.insert(inputs.end(), job_.options.begin(), job_.options.end());
  for (const Variable& variable : job_.variables) {
    inputs.insert(inputs.end(), {variable.name, variable.value});
  }
  return inputs;
}

Result BoundJob::run() {
  replay::add_check_and_timing(outcome_, request_.check);
  Result result = result_;
  result.status = status_of(outcome_.result.verdict);
  result.message = gravest_finding(outcome_.result);
  result.unchecked = unchecked_in(outcome_.result);
  for (const check::Finding& finding : outcome_.result.findings) {
    if (finding.severity == check::Severity::warning) result.warnings.push_back(text_of(finding));
  }
  result.instructions = outcome_.result.instructions;
  for (const check::Note& note : report::caveats(outcome_)) {
    result.notes.push_back(report::with_line(note));
  }
  if (const std::optional<profile::Profile>& profile = outcome_.profile) {
    result.cycles = profile->cycles;
    result.seconds = profile->seconds;
    result.kernel_seconds = profile->kernel_seconds;
    result.wave_cycles = profile->wave_cycles;
    result.stalls = profile->stalls;
    result.bound = profile->bound;
  }
  return result;
}

}  // namespace inflight::sweep
