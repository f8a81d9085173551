#pragma once

#include <algorithm>

#include "config/machine.h"
#include "op/op.h"

namespace inflight::model {

/// The issue slots and pipes that a SIMD's waves share, first come, first served.
class Simd {
 public:
  explicit Simd(const Machine& machine)
      : issue_width_(machine.unit.issue_width), pipes_(machine.pipes.size()) {
    for (const PipeId pipe : pipes_.ids()) pipes_[pipe].latency = machine.pipes[pipe].latency;
  }

  /// The first cycle from `ready` on with a free issue slot, which this takes.
  Cycle take_issue_slot(Cycle ready) {
    Cycle cycle = std::max(ready, issue_cycle_ + (slots_taken_ == issue_width_ ? 1 : 0));
    if (cycle < shared_until_) [[unlikely]]
      cycle = yield_to_engine(cycle);
    slots_taken_ = slots_taken_ * static_cast<std::uint32_t>(cycle == issue_cycle_) + 1;
    return issue_cycle_ = cycle;
  }

  /// An engine computes for so many cycles more, and meanwhile has a share of the register file.
  void share_registers(Cycle now, std::uint32_t cycles, double share) {
    shared_until_ = std::max(shared_until_, now) + cycles;
    loss_per_slot_ = share / (1 - share);
  }

  /// The first cycle from `ready` on at which the pipe is free, from which this takes it.
  Cycle take_pipe(PipeId id, std::uint32_t cycles, Cycle ready) {
    Pipe& pipe = pipes_[id];
    const Cycle start = std::max(ready, pipe.free);
    pipe.free = start + cycles;
    pipe.busy_cycles += cycles;
    return start;
  }
  void add_hidden_work(PipeId id, std::uint32_t cycles) { pipes_[id].busy_cycles += cycles; }

  /// When the results of the pipe's latest instruction can be used.
  Cycle results_at(PipeId pipe) const { return pipes_[pipe].free - 1 + pipes_[pipe].latency; }

  Cycle busy_cycles(PipeId pipe) const { return pipes_[pipe].busy_cycles; }

  std::uint32_t waves() const { return waves_; }
  void add_wave() { ++waves_; }
  void remove_wave() { --waves_; }

 private:
  struct Pipe {
    Cycle free = 0;
    Cycle busy_cycles = 0;
    Cycle latency = 0;
  };

  Cycle yield_to_engine(Cycle cycle) {
    lost_ += loss_per_slot_;
    const auto whole = static_cast<Cycle>(lost_);
    lost_ -= static_cast<double>(whole);
    return std::max(cycle, issue_cycle_ + 1 + whole);
  }

  std::uint32_t issue_width_;
  Cycle issue_cycle_ = 0;
  Cycle shared_until_ = 0;
  std::uint32_t slots_taken_ = 0;
  std::uint32_t waves_ = 0;
  IdVector<PipeId, Pipe> pipes_;
  double loss_per_slot_ = 0;
  double lost_ = 0;
};

}  // namespace inflight::model
