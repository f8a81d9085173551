#pragma once

#include <cstdint>

#include "op/op.h"

namespace inflight::state {

/// The arithmetic of a phase barrier, shared by the check and the model.
class PhaseCounter {
 public:
  /// Takes the barrier's size from the first use that gives it.
  void adopt(const Barrier& barrier) {
    if (sized_ || barrier.members == 0) return;
    sized_ = true;
    members_ = barrier.members;
    arrived_ += barrier.arrived;
  }

  /// Returns the number of phases that this completes.
  std::uint64_t arrive(const Arrive& arrival) {
    adopt(arrival.barrier);
    if (arrival.sets_members) members_ = arrival.barrier.members;
    arrived_ += arrival.count;
    return complete_phases();
  }

  std::uint64_t leave() {
    if (members_ > 0) --members_;
    return complete_phases();
  }

  std::uint64_t completed() const { return completed_; }
  std::int64_t arrived() const { return arrived_; }
  std::int64_t members() const { return members_; }

 private:
  std::uint64_t complete_phases() {
    if (members_ == 0 || arrived_ < members_) return 0;
    const auto phases = static_cast<std::uint64_t>(arrived_ / members_);
    arrived_ %= members_;
    completed_ += phases;
    return phases;
  }

  bool sized_ = false;
  std::int64_t members_ = 0;
  std::int64_t arrived_ = 0;
  std::uint64_t completed_ = 0;
};

}  // namespace inflight::state
