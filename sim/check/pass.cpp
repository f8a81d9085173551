#include "check/pass.h"

#include <boost/range/iterator_range_core.hpp>

#include <deque>
#include <random>

#include "check/classes/classes.h"
#include "check/dispatch.h"
#include "check/findings/stops.h"
#include "check/ordering.h"
#include "check/repetition.h"
#include "tape/recorder.h"

namespace inflight::check {
namespace {

using Outcome = Ordering::Step::Outcome;

Severity severity_of(Remark::Level level) {
  if (level == Remark::Level::error) return Severity::error;
  return level == Remark::Level::warning ? Severity::warning : Severity::incomplete;
}

/// Runs a wave until it blocks, and starts a cluster only when no wave can run, so that few are
/// alive at once.
class Pass final : Ordering::Listener {
 public:
  Pass(const Program& program, const Machine& machine, const Options& options,
       const PriorPassFacts& facts, Schedule schedule)
      : launch_(program.launch()),
        options_(options),
        dispatch_(launch_, machine, options),
        execution_(program.execute()),
        findings_(options),
        ordering_(program, machine, facts, findings_, *this, options, schedule),
        schedule_(schedule),
        random_(options.shuffle),
        has_no_classes_(facts.has_no_classes) {
    if (!has_no_classes_ && Classes::may_serve(launch_, options))
      classes_.emplace(launch_, *execution_);
  }

  PassOutcome run() {
    if (options_.tape != nullptr) options_.tape->rewind();
    while (!stopped_ && !ordering_.needs_restart() && !classes_fail() &&
           (!ready_.empty() || find_work())) {
      if (options_.shuffle != 0) {
        start_cluster();
        std::swap(ready_.front(), ready_[random_() % ready_.size()]);
      }
      Wave& wave = *ready_.front();
      ready_.pop_front();
      const WorkgroupIndex workgroup = wave.workgroup.index;
      run_turn(wave);
      note_example(workgroup);
      if (!execution_->has_guessed()) findings_.precede_guesses();
    }
    return conclude();
  }

 private:
  static constexpr std::uint64_t kTurnLength = 1 << 16;
  static constexpr std::uint64_t kShuffledTurnLength = 24;
  static constexpr std::uint64_t kProgressInterval = 1 << 20;
  static constexpr std::size_t kMostHeldBack = 256;

  struct Workgroup;
  struct Wave {
    Workgroup& workgroup;
    Ordering::Wave& state;
    std::unique_ptr<Stream> stream;
    std::optional<tape::Recorder> recorder = std::nullopt;
    const Op* waiting_on = nullptr;
    bool asleep = false;
    const Site* last_poll = nullptr;
    bool is_repeat = false;  ///< Tapes and traces hold the first launch alone.
  };
  struct Workgroup {
    WorkgroupIndex index = 0;
    std::vector<Wave> waves;
    std::uint32_t live_waves = 0;
    std::uint64_t instructions = 0;
  };

  bool find_work() {
    if (held_back_.size() < kMostHeldBack && start_cluster()) return true;
    ready_.assign(held_back_.rbegin(), held_back_.rend());
    held_back_.clear();
    return !ready_.empty();
  }

  bool classes_fail() const {
    return classes_ && (classes_->have_failed() || !ordering_.carries_over() ||
                        execution_->has_guessed() || gave_up_);
  }

  void conclude_class(const Workgroup& leader) {
    const std::uint32_t size =
        classes_->conclude(leader.instructions, ordering_.written_regions(), options_.tape);
    findings_.multiply_latest(size);
    instructions_ += leader.instructions * (size - 1);
    retired_ += size - 1;
  }

  bool start_cluster() {
    const std::optional<WorkgroupIndex> first = next_cluster();
    for (std::uint32_t i = 0; first && i < launch_.cluster; ++i) start_workgroup(*first + i);
    return first.has_value();
  }

  std::optional<WorkgroupIndex> next_cluster() {
    if (classes_) return workgroups_.empty() ? classes_->next_leader() : std::nullopt;
    for (const std::uint32_t device : dispatch_.begin_repeats()) ordering_.end_launch(device);
    return dispatch_.next_cluster();
  }

  void note_example(WorkgroupIndex workgroup) {
    const std::size_t novelties = execution_->novelties() + ordering_.unwritten_reads();
    if (std::exchange(novelties_, novelties) != novelties) examples_.insert(workgroup);
  }

  void start_workgroup(WorkgroupIndex index) {
    Workgroup& workgroup = workgroups_[index];
    workgroup.index = index;
    workgroup.live_waves = launch_.waves;
    Ordering::Workgroup& state = ordering_.start(index);
    for (std::unique_ptr<Stream>& stream : execution_->start(index)) {
      workgroup.waves.push_back(
          {workgroup, state.waves[workgroup.waves.size()], std::move(stream)});
    }
    for (Wave& wave : workgroup.waves) {
      wave.is_repeat = dispatch_.is_repeat(index);
      if (is_recording(wave)) wave.recorder.emplace(*options_.tape, wave.state.order.index());
      ready_.push_back(&wave);
    }
  }

  bool is_recording(const Wave& wave) const {
    return options_.tape != nullptr && options_.tape->is_whole() && !wave.is_repeat;
  }

  void run_turn(Wave& wave) {
    const std::uint64_t length = options_.shuffle != 0
                                     ? 1 + random_() % kShuffledTurnLength
                                     : 1 + std::min(kTurnLength - 1, options_.instruction_limit);
    const Op* op = std::exchange(wave.waiting_on, nullptr);
    Outcome outcome = op != nullptr ? apply(wave, *op) : Outcome::done;
    std::uint64_t steps = 0;
    std::uint64_t continuations = 0;
    while (outcome == Outcome::done && steps < length) {
      const std::span<const Op* const> ops = wave.stream->next_few(
          std::span(batch_).first(std::min<std::uint64_t>(batch_.size(), length - steps)));
      steps += ops.size();
      op = ops.back();
      continuations += op->continues ? 1 : 0;
      outcome = perform(wave, ops);
    }
    count(wave.workgroup, steps - continuations, *op);
    end_turn(wave, *op, outcome);
  }

  Outcome perform(Wave& wave, std::span<const Op* const> ops) {
    if (is_recording(wave)) wave.recorder->add(ops);
    if (options_.on_op && !wave.is_repeat) {
      for (const Op* op : ops) options_.on_op(wave.state.order.index(), *op);
    }
    const RegisterShadow& registers = wave.state.registers;
    const HeldRegisters& held = wave.state.held;
    if (registers.awaits_any() || held.is_active()) {
      for (const Op* op : ops.first(ops.size() - 1)) {
        if (held.concerns(*op->compact) ||
            (registers.awaits_any() && registers.awaits_any(*op->compact)))
          ordering_.begin(wave.state, *op);
      }
    }
    const Op& last = *ops.back();
    if (classes_ || repetition_) [[unlikely]]
      watch(wave, last);
    ordering_.begin(wave.state, last);
    if (schedule_ == Schedule::late && holds_back(wave, last)) return Outcome::held_back;
    return is_step(last) ? apply(wave, last) : Outcome::done;
  }

  void watch(Wave& wave, const Op& op) {
    const WaveIndex index = wave.state.order.index();
    if (const auto* const transfer = std::get_if<Transfer>(&op.action);
        transfer != nullptr && classes_)
      classes_->add(index % launch_.waves, *op.site, *transfer);
    if (repetition_ && !repetition_->add(index, op, *wave.stream)) repetition_.reset();
  }

  /// An atomic that fetches lets others go first, unless it takes a lock that it has waited for.
  static bool holds_back(Wave& wave, const Op& op) {
    if (std::holds_alternative<AwaitValue>(op.action)) wave.last_poll = op.site;
    const auto* signal = std::get_if<Signal>(&op.action);
    return signal != nullptr && signal->fetches && op.site != wave.last_poll;
  }

  Outcome apply(Wave& wave, const Op& op) {
    const Ordering::Step step = ordering_.apply(wave.state, op);
    if (step.observed) wave.stream->observe(*step.observed);
    return findings_.is_full() ? Outcome::endless : step.outcome;
  }

  void end_turn(Wave& wave, const Op& last, Outcome outcome) {
    switch (outcome) {
      case Outcome::peeked: start_cluster(); [[fallthrough]];
      case Outcome::done: ready_.push_back(&wave); break;
      case Outcome::held_back:
        wave.waiting_on = &last;
        held_back_.push_back(&wave);
        break;
      case Outcome::endless:
        stop(findings_.is_full() ? finding_limit_reached(last.site->line, Findings::kMost)
                                 : signal_limit_reached(last.site->line));
        break;
      case Outcome::blocked:
        wave.waiting_on = &last;
        wave.asleep = true;
        if (const auto* await = std::get_if<AwaitValue>(&last.action)) {
          variable_waiters_[state::key_of(await->variable)].add(wave, *await);
        }
        break;
      case Outcome::gave_up: gave_up_ = true; [[fallthrough]];
      case Outcome::ended:
        if (--wave.workgroup.live_waves == 0) retire(wave.workgroup.index);
        break;
    }
  }

  void count(Workgroup& workgroup, std::uint64_t instructions, const Op& last) {
    const std::uint64_t before = std::exchange(instructions_, instructions_ + instructions);
    if (options_.on_progress && before / kProgressInterval != instructions_ / kProgressInterval) {
      options_.on_progress(retired_, instructions_);
    }
    workgroup.instructions += instructions;
    look_for_circles(workgroup, last);
    if (workgroup.instructions > options_.instruction_limit)
      stop(instruction_limit_reached(last.site->line, options_.instruction_limit));
  }

  /// Looks now and then, since that is slow.
  void look_for_circles(const Workgroup& workgroup, const Op& last) {
    if (workgroup.instructions >= next_look_) {
      next_look_ *= 2;
      repetition_.emplace();
    }
    if (!repetition_ || repetition_->circling() == 0) return;
    std::size_t live = 0;
    for (const auto& [index, other] : workgroups_) live += other.live_waves;
    if (repetition_->circling() >= live) stop(circling_loop(last.site->line));
  }

  void stop(Finding why) {
    if (!std::exchange(stopped_, true)) findings_.add(std::move(why));
  }

  void retire(WorkgroupIndex index) {
    classes_ ? conclude_class(workgroups_.at(index)) : dispatch_.retire(index);
    ++retired_;
    workgroups_.erase(index);
    if (!cluster_of(index).empty()) return;
    for (std::uint32_t i = 0; i < launch_.cluster; ++i)
      ordering_.retire(launch_.first_in_cluster(index) + i);
  }

  /// The workgroups of a cluster that have not ended.
  boost::iterator_range<std::map<WorkgroupIndex, Workgroup>::iterator> cluster_of(
      WorkgroupIndex member) {
    const WorkgroupIndex first = launch_.first_in_cluster(member);
    return {workgroups_.lower_bound(first), workgroups_.lower_bound(first + launch_.cluster)};
  }

  void phase_completed(WorkgroupIndex workgroup) override {
    for (auto& [index, member] : cluster_of(workgroup)) {
      for (Wave& wave : member.waves) {
        if (wave.asleep && std::holds_alternative<AwaitPhase>(wave.waiting_on->action)) wake(wave);
      }
    }
  }

  void variable_changed(const VariableOrder& variable) override {
    const auto waiters = variable_waiters_.find(state::key_of(variable.variable()));
    if (waiters == variable_waiters_.end() || variable.ceiling() < waiters->second.threshold)
      return;
    for (Wave* wave : waiters->second.waves) wake(*wave);
    variable_waiters_.erase(waiters);
  }

  void wake(Wave& wave) {
    wave.asleep = false;
    ready_.push_back(&wave);
  }

  void report_deadlock() {
    Deadlock deadlock;
    for (auto& [index, workgroup] : workgroups_) {
      for (Wave& wave : workgroup.waves) {
        if (!wave.asleep) continue;
        deadlock.add_wave(wave.waiting_on->site->line,
                          [&] { return ordering_.describe_block(wave.state, *wave.waiting_on); });
      }
    }
    findings_.add(deadlock.finding(dispatch_.queued(), dispatch_.slots()));
  }

  PassOutcome conclude() {
    PassOutcome outcome{.facts = ordering_.facts(),
                        .needs_restart = ordering_.needs_restart() || execution_->needs_another()};
    outcome.facts.has_no_classes =
        has_no_classes_ ||
        (classes_ && (classes_fail() ||
                      (!outcome.needs_restart && (!workgroups_.empty() || classes_->conflict()))));
    outcome.needs_restart |= outcome.facts.has_no_classes != has_no_classes_;
    Result& result = outcome.result;
    result.instructions = instructions_;
    result.followers = classes_ ? classes_->followers() : 0;
    // Waves that wait for one that was given up on are no sign of a deadlock.
    if (!stopped_ && !gave_up_ && !outcome.needs_restart) {
      result.finished = workgroups_.empty();
      result.finished ? ordering_.report_leftovers() : report_deadlock();
    }
    ordering_.summarise(result);
    result.doubts.has_guessed = execution_->has_guessed();
    if (!ordering_.has_variables() && launch_.devices == 1 && !options_.repeats)
      result.doubts.examples = std::move(examples_);
    result.waypoints = execution_->waypoints();
    result.outlines = execution_->outlines();
    for (Remark& remark : execution_->remarks()) {
      if (remark.level == Remark::Level::assumption) {
        result.assumptions.push_back({remark.line, std::move(remark.message)});
      } else {
        findings_.add({severity_of(remark.level), std::move(remark.kind), remark.line,
                       std::move(remark.message)});
      }
    }
    findings_.conclude(result);
    return outcome;
  }

  const Launch& launch_;
  const Options& options_;
  Dispatch dispatch_;
  std::unique_ptr<Execution> execution_;
  Findings findings_;
  Ordering ordering_;
  Schedule schedule_;
  std::map<WorkgroupIndex, Workgroup> workgroups_;
  std::deque<Wave*> ready_;
  std::vector<Wave*> held_back_;
  std::map<state::VariableKey, state::Waiters<Wave>> variable_waiters_;
  std::array<const Op*, 64> batch_{};
  std::minstd_rand random_;
  bool has_no_classes_;
  std::uint64_t instructions_ = 0;
  std::uint32_t retired_ = 0;
  std::set<WorkgroupIndex> examples_ = {0};
  std::size_t novelties_ = 0;
  std::optional<Classes> classes_;
  std::optional<Repetition> repetition_;
  std::uint64_t next_look_ = 6'000'000;
  bool gave_up_ = false;
  bool stopped_ = false;
};

}  // namespace

PassOutcome run_pass(const Program& program, const Machine& machine, const Options& options,
                     const PriorPassFacts& facts, Schedule schedule) {
  return Pass(program, machine, options, facts, schedule).run();
}

}  // namespace inflight::check
