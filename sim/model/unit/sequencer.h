#pragma once

#include <vector>

#include "model/signal_hub.h"
#include "model/unit/simd.h"
#include "model/unit/stall_sums.h"
#include "model/unit/transfer_tracker.h"
#include "op/program.h"

namespace inflight::model {

/// What a unit's instructions run on.
struct Datapath {
  std::uint32_t unit = 0;
  std::vector<Simd>& simds;
  CounterFile& counters;
  BarrierUnit& barriers;
  TransferTracker& transfers;
  Inbox& inbox;
  const Links& links;
  SignalHub& hub;
};

/// Issues one wave's Ops, and puts each of its cycles in exactly one bucket.
class Sequencer {
 public:
  enum class Status : std::uint8_t {
    running,
    paused,       ///< Others must have their turn before the wave's time.
    needs_limit,  ///< It goes on, but what it has just done may have brought the limit nearer.
    blocked,      ///< Its Waker will be called; perhaps it already has been.
    ended,
    lost,  ///< Its front end gave up.
  };

  /// `sums` is null if the listener must hear of each stall.
  Sequencer(const Machine& machine, Datapath datapath, Listener& listener, StallSums* sums)
      : machine_(machine), path_(datapath), listener_(listener), sums_(sums) {}

  /// Runs the wave until it blocks, or until it would touch something shared after `limit`.
  Status run(Wave& wave, Cycle limit);
  /// Finishes the Op that the wave was blocked on.
  void unblock(Wave& wave, Cycle time, std::int64_t value, const Issue& by);
  /// For a wave that is held by an open transfer. Returns whether it can go on.
  bool retry(Wave& wave, Cycle now);

 private:
  bool is_compact(const Op& op) const { return op.compact && sums_ != nullptr; }
  /// Each returns false if some operand is a ticket.
  bool await_operands(Wave& wave, const CompactCompute& compute);
  bool await_operands(Wave& wave);
  bool await_any_operands(Wave& wave) {
    return is_compact(*wave.op) ? await_operands(wave, *wave.op->compact) : await_operands(wave);
  }
  /// Puts times in place of the operands' tickets, and awaits them. Returns false if one has none
  /// yet.
  bool redeem_operands(Wave& wave);
  /// What holds a Transfer, a Wait or an End.
  TransferTracker::Hold hold_on(const Wave& wave) const;
  /// Returns false if it cannot be told for how long.
  bool sit_out(Wave& wave, const TransferTracker::Hold& hold);

  void execute(Wave& wave, Simd& simd, const CompactCompute& compute);

  Status execute(Wave& wave, Cycle limit);
  void take_issue_slot(Wave& wave);
  void issue(Wave& wave);
  void stall(Wave& wave, Cycle until, Cause cause, std::uint8_t row = 0,
             const Issue& awaited = {}) {
    if (until <= wave.time) return;
    listener_.on(Stall{wave.index, wave.time, until, cause, row, wave.op->site, awaited});
    wave.time = until;
  }
  static Status retire(Wave& wave) {
    wave.op = nullptr;
    return Status::running;
  }

  Status on(Wave& wave, const Compute& compute);
  Status on(Wave& wave, const Transfer& transfer);
  Status on(Wave& wave, const Wait& wait);
  Status on(Wave& wave, const Arrive& arrival);
  Status on(Wave& wave, const AwaitPhase& await);
  Status on(Wave& wave, const ManageBarrier& manage);
  Status on(Wave& wave, const Signal& signal);
  Status on(Wave& wave, const AwaitValue& /*await*/) { return ask_hub(wave); }
  Status on(Wave& wave, const Peek& /*peek*/) { return ask_hub(wave); }
  Status on(Wave& wave, const Sleep& sleep);
  static Status on(Wave& /*wave*/, const GiveUp& /*give_up*/) { return Status::lost; }
  Status on(Wave& wave, const End& end);
  Status on(Wave& wave, const Commit& commit);
  Status on(Wave& wave, const Fence& fence);
  Status on(Wave& wave, const Acquire& acquire);
  Status on(Wave& wave, const Allocate& allocate);
  Status on(Wave& wave, const Interlock& interlock);
  static Status on(Wave& wave, const Part& /*part*/) { return retire(wave); }
  void count_result(Wave& wave, PipeId pipe, Cycle start);
  static Status on(Wave& wave, const Alias& /*alias*/) { return retire(wave); }
  Status ask_hub(Wave& wave);

  const Machine& machine_;

  Datapath path_;
  Listener& listener_;
  StallSums* sums_;
};

// The path of compact Ops is here so that it joins the unit's loop. It does what `on(Compute)`
// does.

inline Sequencer::Status Sequencer::run(Wave& wave, Cycle limit) {
  Simd& simd = path_.simds[wave.simd];
  const Cycle limit_on_simd = simd.waves() == 1 ? kNever : limit;
  for (;;) {
    while (wave.op == nullptr) {
      wave.op = &wave.stream->next();
      if (!await_any_operands(wave) && !redeem_operands(wave)) return Status::blocked;
    }
    if (is_compact(*wave.op)) {
      if (wave.time > limit_on_simd) return Status::paused;
      execute(wave, simd, *wave.op->compact);
    } else if (const Status status = execute(wave, limit); status != Status::running) {
      return status;
    }
  }
}

inline bool Sequencer::await_operands(Wave& wave, const CompactCompute& compute) {
  Cycle ready = 0;
  for (const RegisterSlot slot : compute.reads) ready = std::max(ready, wave.register_ready[slot]);
  if (compute.is_alias) {
    for (const RegisterSlot slot : compute.writes) wave.register_ready[slot] = ready;
    retire(wave);
    return true;
  }
  if (ready >= Wave::kFirstTicket) [[unlikely]]
    return false;
  wave.fetched = wave.time;
  wave.time = std::max(ready, wave.time);
  return true;
}

inline void Sequencer::execute(Wave& wave, Simd& simd, const CompactCompute& compute) {
  const Cycle issued = simd.take_issue_slot(wave.time);
  const Cycle start = simd.take_pipe(compute.pipe, compute.cycles, issued);
  const Cycle ready = simd.results_at(compute.pipe);
  for (const RegisterSlot slot : compute.writes) wave.register_ready[slot] = ready;
  if (wave.counts_results) [[unlikely]]
    count_result(wave, compute.pipe, start);
  StallSums::Row& sums = sums_->row(compute, wave.op->site);
  sums.dependency += wave.time - wave.fetched;
  sums.issue += issued - wave.time;
  sums.pipe += start - issued;
  wave.time = start + 1;
  ++wave.issue_cycles;
  retire(wave);
}

}  // namespace inflight::model
