#pragma once

#include <map>
#include <optional>

#include "check/findings/cache_judge.h"
#include "check/order/barrier_order.h"
#include "check/order/prior_pass_facts.h"
#include "check/shadow/allocations.h"
#include "check/shadow/global_shadow.h"
#include "check/shadow/held_registers.h"
#include "check/shadow/register_shadow.h"
#include "check/shadow/scratchpad_shadow.h"
#include "check/shadow/unlocated_shadow.h"

namespace inflight::check {

/// Applies Ops to the clocks and shadows of a launch. It does not choose which wave runs.
class Ordering {
 public:
  struct Workgroup;
  struct Wave {
    Workgroup& workgroup;
    WaveOrder order;
    RegisterShadow registers;
    HeldRegisters held;
    /// What completes the latest transfer, if a semaphore does.
    std::optional<Stamp> last_signalled = std::nullopt;
    /// The step of its latest instruction's first arrival at a barrier, and that instruction.
    std::pair<Stamp, const Site*> first_arrival = {};
    /// By site, the latest access that a rule wants complete before the wave ends.
    std::map<std::uint32_t, std::pair<Access, Footprint>> due_at_exit = {};
    /// By site, how often it has seen no more than it was sure to.
    std::map<std::uint32_t, std::uint32_t> late_peeks = {};
  };
  struct Workgroup {
    WorkgroupIndex index = 0;
    std::deque<Wave> waves;
    std::map<std::uint32_t, BarrierOrder> barriers;
    ScratchpadShadow* scratchpads = nullptr;
    std::uint32_t ended_waves = 0;
    const Site* last_end = nullptr;
    /// By site and wave, the latest access to its scratchpads from elsewhere in its cluster.
    std::map<std::pair<std::uint32_t, WaveIndex>, std::pair<Access, Footprint>> visits = {};
    /// The memory that its signals have taken since those still held were last counted.
    std::uint64_t uncounted_signal_bytes = 0;
  };

  /// How an Op turned out.
  struct Step {
    enum class Outcome : std::uint8_t {
      done,
      blocked,    ///< To be retried once something has been signalled.
      peeked,     ///< Done, but the wave may be spinning, so others should get a turn.
      held_back,  ///< To be applied once others have had a turn.
      ended,
      gave_up,
      endless,  ///< Its workgroup has reached the limit of signals.
    };
    Outcome outcome = Outcome::done;
    std::optional<std::int64_t> observed = std::nullopt;
  };

  /// Hears of events that may unblock a wave.
  class Listener {
   public:
    virtual ~Listener() = default;
    /// Of some barrier in that workgroup's cluster.
    virtual void phase_completed(WorkgroupIndex workgroup) = 0;
    virtual void variable_changed(const VariableOrder& variable) = 0;
  };

  Ordering(const Program& program, const Machine& machine, const PriorPassFacts& facts,
           Findings& findings, Listener& listener, const Options& options, Schedule schedule);

  Workgroup& start(WorkgroupIndex index);
  /// Once all the waves of its cluster have ended.
  void retire(WorkgroupIndex index);
  /// Once all of a device's workgroups have retired, and before they start again.
  void end_launch(std::uint32_t device) { earlier_launches_.end_launch(device); }

  /// Judges the registers of an Op and, unless it is a Compute, numbers it. Call once for each Op.
  void begin(Wave& wave, const Op& op) {
    if (std::holds_alternative<Alias>(op.action)) {
      wave.registers.rename(op, wave.order, judge_);
      return;
    }
    // A stall on a full counter comes first, so it covers this instruction's registers too.
    if (const auto* transfer = std::get_if<Transfer>(&op.action); transfer && !transfer->extends) {
      if (const auto queue = machine_.operations[transfer->operation].queue)
        wave.order.make_room(*queue, transfer->weight);
    }
    wave.registers.use(op, wave.order, judge_);
    if (wave.held.is_active()) wave.held.use(op, wave.order, judge_);
    if (is_step(op)) wave.order.step();
  }
  Step apply(Wave& wave, const Op& op);

  /// "wave 2 waits for the workgroup barrier, which has 3 of 4 arrivals".
  std::string describe_block(Wave& wave, const Op& op);
  void report_leftovers();

  bool needs_restart() const { return global_.needs_restart() || unlocated_.needs_restart(); }
  PriorPassFacts facts() const;
  /// Fills in the waits, the unchecked accesses and the assumptions.
  void summarise(Result& result) const;
  bool has_variables() const { return !variables_.empty(); }
  /// Whether what it has found of one workgroup holds for another that differs in global addresses
  /// alone.
  bool carries_over() const { return !has_variables() && !judge_.has_compared_sources(); }
  const std::set<std::uint64_t>& written_regions() const { return global_.written_regions(); }
  /// The places in scratchpads that some workgroup has read with no write before.
  std::size_t unwritten_reads() const { return cells_.unwritten_reads(); }

 private:
  Step on(Wave& wave, const Op& op, const Transfer& transfer);
  Step on(Wave& wave, const Op& op, const Wait& wait);
  Step on(Wave& wave, const Op& op, const Arrive& arrival);
  Step on(Wave& wave, const Op& op, const AwaitPhase& await);
  Step on(Wave& wave, const Op& op, const ManageBarrier& manage);
  Step on(Wave& wave, const Op& op, const Signal& signal);
  Step on(Wave& wave, const Op& op, const AwaitValue& await);
  Step on(Wave& wave, const Op& op, const Peek& peek);
  Step on(Wave& wave, const Op& op, const GiveUp& give_up);
  Step on(Wave& wave, const Op& op, const End& end);
  Step on(Wave& wave, const Op& op, const Allocate& allocate);
  static Step on(Wave& wave, const Op& op, const Commit& commit);
  static Step on(Wave& wave, const Op& op, const Fence& fence);
  static Step on(Wave& wave, const Op& op, const Acquire& acquire);
  static Step on(Wave& wave, const Op& op, const Part& part);
  static Step on(Wave& wave, const Op& op, const Interlock& interlock);
  static Step on(Wave& /*wave*/, const Op& /*op*/, const Alias& /*alias*/) { return {}; }
  static Step on(Wave& /*wave*/, const Op& /*op*/, const Compute& /*compute*/) { return {}; }
  static Step on(Wave& /*wave*/, const Op& /*op*/, const Sleep& /*sleep*/) { return {}; }

  /// Keeps what it knew at its end for the next launch.
  void remember(const Workgroup& workgroup);
  /// The rest of a transfer that has been issued, for one destination.
  void deliver(Wave& wave, const Op& op, const Transfer& transfer, Access access);
  void touch(Wave& wave, const Access& access, const Footprint& bytes);
  Stamp signal_by_transfer(const SyncVariable& semaphore, Wave& wave, const Op& op,
                           std::uint64_t bytes);
  void report_leftover(const VariableOrder& semaphore);
  Stamp pay_barrier(Wave& wave, const Op& op, const Transfer& transfer);
  Step peeked(const Op& op, std::int64_t value);
  bool peeks_late(Wave& wave, const Op& op) const;
  void touch_global(Wave& wave, const Touch& touch);
  bool has_piled_up_signals(Workgroup& workgroup) const;
  BarrierOrder& barrier(Wave& wave, const Barrier& barrier);
  VariableOrder& variable(const SyncVariable& variable);

  const Launch& launch_;
  const Machine& machine_;
  const PriorPassFacts& prior_facts_;
  Findings& findings_;
  Listener& listener_;
  Wording wording_;
  WaitAdvice advice_;
  Doubts doubts_;
  Completions completions_;
  EarlierLaunches earlier_launches_;
  bool repeats_;
  bool dmas_in_order_;
  Judge judge_;
  CacheJudge cache_judge_;
  Allocations allocations_;
  CellTable cells_;
  GlobalShadow global_;
  UnlocatedShadow unlocated_;
  std::uint64_t tracked_bytes_limit_;
  std::uint64_t signal_bytes_limit_;
  Schedule schedule_;
  std::map<WorkgroupIndex, Workgroup> workgroups_;
  std::map<WorkgroupIndex, ScratchpadShadow> scratchpads_;
  std::map<state::VariableKey, VariableOrder> variables_;
  std::set<unsigned> peek_lines_;
  std::uint64_t unchecked_accesses_ = 0;
  InputSet unchecked_inputs_ = 0;
};

}  // namespace inflight::check
