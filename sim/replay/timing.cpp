#include "replay/timing.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include "profile/seconds.h"
#include "replay/estimate.h"
#include "replay/timed_pass.h"
#include "tape/player.h"
#include "text/error.h"

namespace inflight::replay {

namespace {

/// About a second's worth of work.
constexpr std::uint64_t kLongRun = 10'000'000;

/// What it takes to time the whole launch, in plain instructions.
std::uint64_t work_of(const Outcome& outcome) {
  constexpr std::uint64_t kForGlobalAccess = 20;
  return outcome.result.instructions +
         (outcome.tape ? kForGlobalAccess * outcome.tape->global_accesses() : 0);
}

std::optional<Timing> time_sample(const Outcome& outcome, const Sample& sample,
                                  const OnTimedProgress& on_progress) {
  const Launch& launch = outcome.program->launch();
  std::vector<WorkgroupIndex> places(launch.workgroups);
  for (std::uint32_t i = 0; i < sample.launch.workgroups; ++i) {
    for (const WorkgroupIndex first : sample.locksteps[i / launch.cluster])
      places[first + i % launch.cluster] = i;
  }
  // Two workgroups that one stands for have no time between them.
  std::vector<check::Finding> findings = outcome.result.findings;
  for (check::Finding& finding : findings) {
    if (finding.spans_workgroups) finding.race = {};
  }
  MarginWatch watch(findings, launch, sample.machine,
                    [&](WorkgroupIndex index) { return places[index]; });
  const auto on_share = [&](std::uint32_t ended, Cycle cycle) {
    if (on_progress) on_progress(ended * sample.one_in, cycle);
  };
  std::optional<Timing> timing =
      run_timed_pass(sample.launch, *tape::play(*outcome.tape, sample.locksteps, launch.cluster),
                     sample.machine, on_share, {}, &watch);
  if (timing) scale_up(timing->profile, sample.one_in);
  return timing;
}

std::optional<Sample> sample_of(const Outcome& outcome, const Machine& machine) {
  if (!outcome.tape || outcome.is_exact || outcome.has_own_memory || work_of(outcome) < kLongRun)
    return std::nullopt;
  return choose_sample(*outcome.tape, outcome.program->launch(), machine, work_of(outcome));
}

std::optional<Timing> time_launch(const Outcome& outcome, const Machine& machine,
                                  const OnTimedProgress& on_progress = {},
                                  const model::MemoryBinder* own_memory = nullptr) {
  if (const std::optional<Sample> sample = sample_of(outcome, machine))
    return time_sample(outcome, *sample, on_progress);
  const Launch& launch = outcome.program->launch();
  MarginWatch watch(outcome.result.findings, launch, machine, std::identity());
  return run_timed_pass(launch,
                        *(outcome.tape ? tape::play(*outcome.tape) : outcome.program->execute()),
                        machine, on_progress, {own_memory}, &watch);
}

/// Whether a further timed pass would be quick, and comparable with the first.
bool can_time_again(const Outcome& outcome, std::uint32_t one_unit_in) {
  return outcome.profile && !outcome.has_own_memory && work_of(outcome) / one_unit_in < kLongRun;
}

}  // namespace

void add_timing(Outcome& outcome, const OnTimedProgress& on_progress,
                const model::MemoryBinder* own_memory) {
  if (!outcome.result.finished) return;
  const spdlog::stopwatch watch;
  outcome.has_own_memory = own_memory != nullptr;
  std::optional<Timing> timing = time_launch(outcome, *outcome.machine, on_progress, own_memory);
  spdlog::debug("ran the model {} in {:.3f} s",
                outcome.tape ? "on the check's tape" : "on the program itself", watch);

  if (timing) {
    for (const auto& [finding, margin] : timing->margins)
      outcome.result.findings[finding].margin = margin;
    outcome.profile = std::move(timing->profile);
    return profile::add_seconds(*outcome.profile, outcome.program->launch(), *outcome.machine);
  }
  outcome.hangs_in_model = true;
  // The verdict is the check's, and its findings say what is wrong with a kernel that is not clean.
  if (outcome.result.verdict == check::Verdict::clean) {
    throw InputError({outcome.program->source().name()},
                     "the kernel is clean, but cannot be timed: some waves never end in the order "
                     "in which the model starts workgroups");
  }
}

std::optional<Cycle> cycles_instead(const Outcome& outcome, const Program& program,
                                    const Machine& machine) {
  if (!can_time_again(outcome, 1)) return std::nullopt;
  const std::optional<Timing> timing =
      run_timed_pass(program.launch(), *program.execute(), machine);
  return timing ? std::optional(timing->profile.cycles) : std::nullopt;
}

void add_cost_of_conflicts(Outcome& outcome) {
  constexpr double kWorthAPass = 0.1;
  constexpr double kDecisive = 0.2;
  if (!outcome.profile || !can_time_again(outcome, outcome.profile->one_unit_in)) return;
  profile::Profile& profile = *outcome.profile;
  const auto cycles = static_cast<double>(profile.cycles);
  double lost = 0;
  for (const profile::BankConflict& conflict : profile.bank_conflicts)
    lost += static_cast<double>(conflict.cycles);
  if (lost < kWorthAPass * cycles * profile.units_used) return;

  Machine machine = *outcome.machine;
  for (Machine::Space& space : machine.spaces) space.is_conflict_free = true;
  const std::optional<Timing> without = time_launch(outcome, machine);
  if (!without) return;
  profile.conflict_free_cycles = without->profile.cycles;
  const double share = 1 - static_cast<double>(without->profile.cycles) / cycles;

  if (share >= kDecisive) {
    profile.bound =
        fmt::format("bandwidth: bank conflicts cost {:.0f}% of the time, most at line {}",
                    100 * share, profile.bank_conflicts.front().line);
  }
}

void require_work_for_all(const Outcome& outcome, check::Options options) {
  const Launch& launch = outcome.program->launch();
  if (!outcome.options.fill_chip || !launch.has_further_axes ||
      outcome.result.doubts.examples.empty())
    return;
  const WorkgroupIndex last = launch.workgroups - 1;
  std::set<WorkgroupIndex> storing;
  options.tape = nullptr;
  options.only = {0, last};
  options.on_op = [&](WaveIndex wave, const Op& op) {
    const auto* const transfer = std::get_if<Transfer>(&op.action);
    if (transfer != nullptr && !transfer->destination.empty() &&
        transfer->destination.space == SpaceId::global)
      storing.insert(wave / launch.waves);
  };
  check::check(*outcome.program, *outcome.machine, options);
  if (!storing.contains(0) || storing.contains(last)) return;
  throw InputError(
      {outcome.program->source().name()},
      fmt::format("--grid full puts all {} workgroups along x, and the last of them stores "
                  "nothing, so its tile lies outside the data; give --grid X,Y, or larger sizes",
                  launch.workgroups));
}

}  // namespace inflight::replay
