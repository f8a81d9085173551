#include "check/pass.h"

#include <fmt/core.h>
#include <boost/range/iterator_range_core.hpp>

#include <deque>
#include <random>

#include "check/classes/classes.h"
#include "check/findings/kinds.h"
#include "check/ordering.h"
#include "check/repetition.h"
#include "config/occupancy.h"
#include "tape/recorder.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::check {
namespace {

using Outcome = Ordering::Step::Outcome;

Severity severity_of(Remark::Level level) {
  if (level == Remark::Level::error) return Severity::error;
  return level == Remark::Level::warning ? Severity::warning : Severity::incomplete;
}

/// Runs a wave until it blocks, and starts a cluster only when no wave can run, so that few are
/// alive at once. It never starts more than the chip holds: a launch that needs more deadlocks.
class Pass final : Ordering::Listener {
 public:
  Pass(const Program& program, const Machine& machine, const Options& options,
       const PriorPassFacts& facts, Schedule schedule)
      : launch_(program.launch()),
        options_(options),
        slots_(std::uint64_t{machine.units} * occupancy_of(launch_, machine).workgroups),
        execution_(program.execute()),
        findings_(options),
        ordering_(program, machine, facts, findings_, *this, options, schedule),
        schedule_(schedule),
        devices_(launch_.devices),
        random_(options.shuffle) {
    const bool is_plain = options.shuffle == 0 && !options.repeats && options.only.empty() &&
                          !options.on_op && launch_.devices == 1 && launch_.cluster == 1 &&
                          !launch_.peers_share_scratchpads;
    if (is_plain && !facts.has_no_classes && launch_.workgroups >= options.fewest_for_classes)
      classes_.emplace(launch_, *execution_);
    has_no_classes_ = facts.has_no_classes;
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
  struct Device {
    std::uint32_t started = 0;
    std::uint32_t resident = 0;
    std::uint32_t launches = 1;  ///< That it has begun.
  };

  bool find_work() {
    if (held_back_.size() < kMostHeldBack && start_cluster()) return true;
    ready_.assign(held_back_.rbegin(), held_back_.rend());
    held_back_.clear();
    return !ready_.empty();
  }

  void begin_next_launches() {
    for (std::uint32_t number = 0; number < devices_.size(); ++number) {
      Device& device = devices_[number];
      const bool has_ended = device.resident == 0 && device.started == launch_.workgroups;
      if (!has_ended || device.launches == options_.repeats) continue;
      ordering_.end_launch(number);
      device = {.launches = device.launches + 1};
    }
  }

  bool classes_fail() const {
    return classes_ && (classes_->have_failed() || !ordering_.carries_over() ||
                        execution_->has_guessed() || gave_up_);
  }

  bool start_leader() {
    const std::optional<WorkgroupIndex> leader =
        workgroups_.empty() ? classes_->next_leader() : std::nullopt;
    if (!leader) return false;
    ++devices_.front().resident;
    start_workgroup(*leader);
    return true;
  }

  void conclude_class(const Workgroup& leader) {
    const std::uint32_t size =
        classes_->conclude(leader.instructions, ordering_.written_regions(), options_.tape);
    findings_.multiply_latest(size);
    instructions_ += leader.instructions * (size - 1);
    retired_ += size - 1;
    followers_ += size - 1;
  }

  bool start_cluster() {
    if (classes_) return start_leader();
    if (options_.repeats) begin_next_launches();
    const auto device = std::ranges::min_element(devices_, {}, [&](const Device& d) {
      return has_room(d) ? d.started : launch_.workgroups;
    });
    if (!has_room(*device) || device->started == launch_.workgroups) return false;
    const auto first =
        static_cast<WorkgroupIndex>((device - devices_.begin()) * launch_.workgroups);
    if (!options_.only.empty()) {
      const auto next = options_.only.lower_bound(first + device->started);
      device->started = next == options_.only.end() ? launch_.workgroups
                                                    : launch_.first_in_cluster(*next) - first;
      if (device->started == launch_.workgroups) return false;
    }
    device->resident += launch_.cluster;
    for (std::uint32_t i = 0; i < launch_.cluster; ++i) start_workgroup(first + device->started++);
    return true;
  }

  void note_example(WorkgroupIndex workgroup) {
    const std::size_t novelties = execution_->novelties() + ordering_.unwritten_reads();
    if (std::exchange(novelties_, novelties) != novelties) examples_.insert(workgroup);
  }

  bool has_room(const Device& device) const { return device.resident + launch_.cluster <= slots_; }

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
      wave.is_repeat = devices_[index / launch_.workgroups].launches > 1;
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
        findings_.is_full()
            ? stop_for_findings(last)
            : stop_endless(last, "has piled up more signals than the check can hold");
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
    if (workgroup.instructions <= options_.instruction_limit) return;
    stop_endless(last, fmt::format("is still running here after {} instructions",
                                   with_commas(options_.instruction_limit)));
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
    if (repetition_->circling() < live) return;
    stopped_ = true;
    findings_.add(
        {Severity::incomplete, std::string(kind::kEndlessLoop), last.site->line,
         "this loop never ends: every wave comes back to the same state again and again"});
  }

  void stop_for_findings(const Op& last) {
    if (std::exchange(stopped_, true)) return;
    findings_.add({Severity::incomplete, std::string(kind::kUnsupported), last.site->line,
                   fmt::format("the check stops here, at its limit of {} findings",
                               with_commas(Findings::kMost))});
  }

  void stop_endless(const Op& last, std::string_view symptom) {
    if (std::exchange(stopped_, true)) return;
    findings_.add({Severity::incomplete, std::string(kind::kEndlessLoop), last.site->line,
                   fmt::format("a workgroup {}; if the loop does end, give smaller arguments or a "
                               "larger --max-instructions",
                               symptom)});
  }

  void retire(WorkgroupIndex index) {
    if (classes_) conclude_class(workgroups_.at(index));
    --devices_[index / launch_.workgroups].resident;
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
    std::vector<Note> blocked;
    std::map<unsigned, std::uint64_t> waves_at;
    for (auto& [index, workgroup] : workgroups_) {
      for (Wave& wave : workgroup.waves) {
        if (!wave.asleep || waves_at[wave.waiting_on->site->line]++ > 0) continue;
        blocked.push_back(
            {wave.waiting_on->site->line, ordering_.describe_block(wave.state, *wave.waiting_on)});
      }
    }
    for (Note& note : blocked) {
      const std::uint64_t others = waves_at[note.line] - 1;
      if (others > 0) note.text += fmt::format(" (and {} here)", counted(others, "more wave"));
    }
    std::uint64_t queued = 0;
    for (const Device& device : devices_) queued += launch_.workgroups - device.started;
    if (queued > 0 && options_.only.empty()) {
      blocked.push_back({0, fmt::format("{} cannot start, because waiting ones hold all {} slots",
                                        counted(queued, "workgroup"), slots_)});
    }
    findings_.add({Severity::error,
                   std::string(kind::kDeadlock),
                   blocked.front().line,
                   blocked.front().text,
                   {blocked.begin() + 1, blocked.end()}});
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
    result.followers = followers_;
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
  std::uint64_t slots_;
  std::unique_ptr<Execution> execution_;
  Findings findings_;
  Ordering ordering_;
  Schedule schedule_;
  std::vector<Device> devices_;
  std::map<WorkgroupIndex, Workgroup> workgroups_;
  std::deque<Wave*> ready_;
  std::vector<Wave*> held_back_;
  std::map<state::VariableKey, state::Waiters<Wave>> variable_waiters_;
  std::array<const Op*, 64> batch_{};
  std::minstd_rand random_;
  std::uint64_t instructions_ = 0;
  std::uint32_t retired_ = 0;
  std::set<WorkgroupIndex> examples_ = {0};
  std::size_t novelties_ = 0;
  std::optional<Classes> classes_;
  std::uint32_t followers_ = 0;
  bool has_no_classes_ = false;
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
