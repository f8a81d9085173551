#pragma once

#include <array>
#include <optional>

#include <utility>
#include "check/order/clock.h"
#include "config/machine.h"
#include "op/op.h"
#include "op/program.h"

namespace inflight::check {

/// Whether an Op takes a number among its wave's steps.
inline bool is_step(const Op& op) {
  return !std::holds_alternative<Compute>(op.action) && !std::holds_alternative<Alias>(op.action);
}

/// What one wave knows to be complete, and how its waits add to that.
class WaveOrder {
 public:
  /// One execution of a wait, as one queue saw it.
  struct PastWait {
    const Site* site = nullptr;
    std::uint32_t count = 0;
    Epoch step = 0;
    Epoch issued = 0;
  };

  WaveOrder(const Machine& machine, const Launch& launch, WaveIndex index,
            Completions& completions);

  static Component steps_of(const Machine& machine, WaveIndex wave) {
    return Component{wave} * (machine.queues.size() + 1);
  }

  /// Starts after earlier launches, and numbers its events on from theirs.
  void resume(const SparseClock& earlier);

  WaveIndex index() const { return index_; }
  Clock& clock() { return clock_; }
  const Clock& clock() const { return clock_; }

  /// Learns what a variable proves: now if it `acquires`, else at the next `acquire`.
  void hear(const SparseClock& proof, bool acquires) {
    if (acquires) {
      clock_.join(proof);
    } else {
      unacquired_ = unacquired_.joined(proof);
    }
  }
  void acquire() { clock_.join(std::exchange(unacquired_, {})); }

  /// All that it comes after, acquired or not.
  SparseClock heard() const { return clock_.sparse().joined(unacquired_); }
  /// See the Op of that name.
  void part() { lagging_ = clock_; }
  /// Exchanges what the wave knows for what its lagging lanes do. A second call undoes that.
  void exchange_for_lagging();
  void fence() {
    clock_.fence();
    if (lagging_) lagging_->fence();
  }

  void step() { clock_.learn({steps_, ++step_}); }
  /// The wave's latest step.
  Stamp now() const { return {steps_, step_}; }
  /// The completion of the latest operation on a queue or, if it counts groups, of the latest
  /// group.
  Stamp latest(QueueId queue) const { return {queues_[queue].component, queues_[queue].issued}; }

  /// An instruction that would overflow its counter stalls, and that is as good as a wait.
  void make_room(QueueId queue, unsigned weight);
  /// Returns the event that completes the operation.
  Stamp issue(QueueId queue, const Transfer& transfer);
  void commit(CounterId counter);
  void wait(const Wait& wait, const Site& site);
  void drain();
  /// The hardware has seen to all that a queue holds.
  void drain(QueueId queue) { clock_.learn(latest(queue)); }

  /// The last of the recent waits on `queue` that came after step `after` and up to step `until`.
  std::optional<PastWait> last_wait(QueueId queue, Epoch after, Epoch until) const;

 private:
  static constexpr std::size_t kWaitsKept = 32;
  struct Queue {
    Component component = 0;
    Epoch issued = 0;
    std::size_t wait_total = 0;
    std::array<PastWait, kWaitsKept> waits{};
  };

  void cover(CounterId counter, std::uint32_t count, const Site* site);

  const Machine& machine_;
  WaveIndex index_;
  Component steps_;
  Epoch step_ = 0;
  Clock clock_;
  SparseClock unacquired_;
  std::optional<Clock> lagging_;
  IdVector<QueueId, Queue> queues_;
  IdVector<CounterId, std::uint64_t> queues_on_;  // bit n stands for queue n
};

}  // namespace inflight::check
