#pragma once

#include <algorithm>

#include "config/machine.h"
#include "op/op.h"

namespace inflight::model {

/// The issue slots and pipes that a SIMD's waves share, first come, first served.
class Simd {
 public:
  explicit Simd(const Machine& machine)
      : issue_width_(machine.unit.issue_width), pipes_(machine.pipes.size()) {}

  /// The first cycle from `ready` on with a free issue slot, which this takes.
  Cycle take_issue_slot(Cycle ready) {
    if (ready > issue_cycle_ || slots_taken_ == issue_width_) {
      issue_cycle_ = std::max(ready, issue_cycle_ + 1);
      slots_taken_ = 0;
    }
    ++slots_taken_;
    return issue_cycle_;
  }

  /// The first cycle from `ready` on at which the pipe is free, from which this takes it.
  Cycle take_pipe(const Compute& compute, Cycle ready) {
    Pipe& pipe = pipes_[compute.pipe];
    const Cycle start = std::max(ready, pipe.free);
    pipe.free = start + compute.cycles;
    pipe.busy_cycles += compute.cycles;
    return start;
  }

  Cycle busy_cycles(PipeId pipe) const { return pipes_[pipe].busy_cycles; }

  std::uint32_t waves() const { return waves_; }
  void add_wave() { ++waves_; }
  void remove_wave() { --waves_; }

 private:
  struct Pipe {
    Cycle free = 0;
    Cycle busy_cycles = 0;
  };

  std::uint32_t issue_width_;
  Cycle issue_cycle_ = 0;
  std::uint32_t slots_taken_ = 0;
  std::uint32_t waves_ = 0;
  IdVector<PipeId, Pipe> pipes_;
};

}  // namespace inflight::model
