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

/// About a second's worth of instructions.
constexpr std::uint64_t kLongRun = 10'000'000;

std::optional<Timing> time_sample(const Outcome& outcome, const tape::Tape& tape,
                                  const Sample& sample, const OnTimedProgress& on_progress) {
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
      run_timed_pass(sample.launch, *tape::play(tape, sample.locksteps, launch.cluster),
                     sample.machine, on_share, {}, &watch);
  if (timing) scale_up(timing->profile, sample.one_in);
  return timing;
}

std::optional<Timing> time_launch(const Outcome& outcome, const tape::Tape* tape,
                                  const OnTimedProgress& on_progress,
                                  const model::MemoryBinder* own_memory) {
  const Launch& launch = outcome.program->launch();
  const Machine& machine = *outcome.machine;
  if (tape != nullptr && !outcome.is_exact && own_memory == nullptr &&
      outcome.result.instructions >= kLongRun) {
    if (const std::optional<Sample> sample = choose_sample(*tape, launch, machine))
      return time_sample(outcome, *tape, *sample, on_progress);
  }
  MarginWatch watch(outcome.result.findings, launch, machine, std::identity());
  return run_timed_pass(launch, *(tape != nullptr ? tape::play(*tape) : outcome.program->execute()),
                        machine, on_progress, {own_memory}, &watch);
}

}  // namespace

void add_timing(Outcome& outcome, const tape::Tape* tape, const OnTimedProgress& on_progress,
                const model::MemoryBinder* own_memory) {
  if (!outcome.result.finished) return;
  const spdlog::stopwatch watch;
  std::optional<Timing> timing = time_launch(outcome, tape, on_progress, own_memory);
  spdlog::debug("ran the model {} in {:.3f} s",
                tape != nullptr ? "on the check's tape" : "on the program itself", watch);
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
  if (!outcome.profile || outcome.result.instructions >= kLongRun) return std::nullopt;
  const std::optional<Timing> timing =
      run_timed_pass(program.launch(), *program.execute(), machine);
  return timing ? std::optional(timing->profile.cycles) : std::nullopt;
}

void add_cost_of_conflicts(Outcome& outcome) {
  constexpr double kNegligible = 0.02;
  constexpr double kDecisive = 0.2;
  if (!outcome.profile) return;
  profile::Profile& profile = *outcome.profile;
  const auto cycles = static_cast<double>(profile.cycles);
  double lost = 0;
  for (const profile::BankConflict& conflict : profile.bank_conflicts)
    lost += static_cast<double>(conflict.cycles);
  if (lost < kNegligible * cycles * profile.units_used) return;

  Machine machine = *outcome.machine;
  for (Machine::Space& space : machine.spaces) space.is_conflict_free = true;
  profile.conflict_free_cycles = cycles_instead(outcome, *outcome.program, machine);
  const double share =
      1 - static_cast<double>(profile.conflict_free_cycles.value_or(profile.cycles)) / cycles;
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
