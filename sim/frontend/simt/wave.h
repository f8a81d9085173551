#pragma once

#include <memory>
#include <optional>

#include "frontend/simt/chosen_sides.h"
#include "frontend/simt/launch_state.h"
#include "frontend/simt/lead.h"
#include "frontend/simt/op_queue.h"

namespace inflight::simt {

class LaneTracker;

/// Executes one wave's address slice, and yields its Ops. An instruction set adds its registers and
/// its handlers, which throw GiveUp or TextError where the replay cannot go on.
class Wave : public Stream {
 public:
  using Observer = OpQueue::Observer;

  /// A poll whose first trip the compiler peeled off. The wave has blocked there already, and now
  /// takes one trip through the loop proper, so that its instructions are checked too.
  struct PeeledPoll {
    const Site* loop_load = nullptr;
    std::int64_t spinning_value = 0;
    std::int64_t final_value = 0;
  };

  /// What one lane does to a flag. That holds only while the old value is within the bounds.
  struct FlagUpdate {
    Signal signal;
    std::int64_t least = INT64_MIN;
    std::int64_t most = INT64_MAX;

    /// Counters that wrap round at a bound, which a signal cannot say.
    void count_up_to(std::uint32_t bound) {
      signal.value = 1;
      most = std::int64_t{bound} - 1;
    }
    void count_down_from(std::uint32_t bound) {
      signal.value = -1;
      least = 1;
      most = bound;
    }
  };

  void observe(std::int64_t value) final { queue_.observe(value); }

  // What shared code must know of an instruction set. All but `fetch` are about the running
  // instruction.

  /// A copy for trying out what the next instructions would do. It guesses and records nothing.
  virtual std::unique_ptr<Wave> rehearsal() const = 0;
  /// Makes the next instruction the running one. Nothing if there is none.
  virtual std::optional<Role> fetch() = 0;
  virtual void execute() = 0;
  virtual Guesses::Place place() const = 0;
  virtual LaneMask lanes() const = 0;
  virtual LaneAccess access() const = 0;
  /// Gives `lanes` of its result one value.
  virtual void receive(LaneMask lanes, const Scalar& value) = 0;
  /// Nothing if it is not known.
  virtual std::optional<FlagUpdate> flag_update(unsigned lane) const = 0;
  /// Whether reading a flag needs no later Acquire to order what follows.
  virtual bool acquires() const { return true; }
  /// In a rehearsal, the widest scope to which the cache of the running load has been invalidated.
  virtual MemoryScope invalidated_scope() const { return MemoryScope::wave; }
  /// Adds the operands that one lane knows.
  virtual void list_operands(unsigned lane, std::vector<std::int64_t>& values) const = 0;

  // What a Lead must know besides. Registers are numbered as in Ops.
  virtual Usage usage() const = 0;
  virtual UsageKey usage_key() const = 0;

  virtual RegisterValue save(unsigned number) = 0;
  virtual void restore(unsigned number, const RegisterValue& value) = 0;
  /// What `execute` does for a wave that neither leads nor is part of a search.
  virtual void interpret() = 0;
  /// For a pure instruction: writes its results, and does nothing else.
  virtual void compute() = 0;
  /// Nothing unless it is a plain access to global memory.
  virtual std::optional<GlobalReach> global_reach() = 0;

  /// Makes it stand for the same wave of each follower.
  Lead& lead(std::shared_ptr<Followers> followers) {
    is_accompanied_ = true;
    return *(lead_ = std::make_shared<Lead>(*this, index_ % launch_.kernel.launch().waves,
                                            std::move(followers)));
  }

  /// Adds an Op for the running instruction. The first takes the issue slot and the registers.
  template <typename Action>
  Op& emit(Action&& action, Observer observer = {}) {
    Op& op = queue_.add_for(*usual_, std::move(observer));
    op.action = std::forward<Action>(action);
    return op;
  }
  /// Adds an Op that takes neither, before or after that one. It may be another `site`'s.
  template <typename Action>
  Op& emit_beside(Action&& action, const Site* site = nullptr) {
    Op& op = queue_.add(site != nullptr ? site : usual_->site);
    op.continues = true;
    op.action = std::forward<Action>(action);
    return op;
  }
  template <typename Visit>
  void for_each_emitted(const Visit& visit) {
    queue_.for_each(visit);
  }
  /// For an observer: the next Op of the instruction is not wanted.
  void skip_op() { queue_.skip(); }
  Observer receiver(LaneMask lanes) {
    return [this, lanes](std::int64_t value) { receive(lanes, Scalar::of(value)); };
  }

  /// The value if it is known and owes nothing to a placeholder.
  std::optional<std::uint64_t> certain(const Scalar& value, std::uint64_t mask = UINT32_MAX) const {
    if (!value.is_known(mask) || inputs().has_placeholder(value.inputs)) return std::nullopt;
    return value.bits & mask;
  }
  /// The same for a value that `what` cannot do without.
  std::uint64_t require(const Scalar& value, std::string_view what,
                        std::uint64_t mask = UINT32_MAX) const {
    const std::optional<std::uint64_t> bits = certain(value, mask);
    if (!bits) give_up_for(value.inputs, what);
    return *bits;
  }
  [[noreturn]] void give_up_for(InputSet unknown, std::string_view what) const;

  /// The lanes that take the running branch, by `--branch` or else as Guesses says.
  LaneMask guess_branch(InputSet unknown, std::optional<bool> leaning = std::nullopt);
  LaneMask guess_lanes_off(InputSet unknown);
  bool is_chosen() const { return chosen_.has(site().line); }
  void warn_of_unknown_instruction(std::string_view problem) const;

  const Site& site() const { return *usual_->site; }
  WaveIndex index() const { return index_; }
  bool is_rehearsal() const { return is_rehearsal_; }
  LaunchState& launch() const { return launch_; }
  const Inputs& inputs() const { return launch_.kernel.inputs(); }

  std::optional<PeeledPoll> peeled_poll;

 protected:
  Wave(LaunchState& launch, WaveIndex index)
      : launch_(launch), index_(index), chosen_(launch.kernel.options().branches, index) {}

  /// The body of `next`, for a final class.
  template <typename Self>
  static const Op& yield(Self& self) {
    if (!self.queue_.empty()) {
      if (const Op* const op = self.queue_.take()) return *op;
    }
    try {
      self.step();
    } catch (...) {
      self.emit_give_up();
    }
    if (self.queue_.empty()) [[likely]]
      return *self.usual_;
    return *self.queue_.take();
  }

  /// A `state_digest`, for a wave at `place` that has these registers.
  std::uint64_t digest_of_state(std::uint64_t place, std::span<const RegisterRange> registers);

  /// What the running instruction yields if it emits nothing.
  const Op* usual_ = nullptr;
  bool is_rehearsal_ = false;
  /// Set in the replays of a search, and never in a rehearsal.
  std::shared_ptr<LaneTracker> tracker_;
  std::shared_ptr<Lead> lead_;
  /// It has one of those two.
  bool is_accompanied_ = false;

 private:
  friend LaneTracker;

  /// For the exception that is being handled. Any that is no reason to give up goes on its way.
  void emit_give_up();
  LaneMask take_choice();

  LaunchState& launch_;
  WaveIndex index_;
  OpQueue queue_;
  ChosenSides chosen_;
  Guesses::Trips assumed_trips_;
};

}  // namespace inflight::simt
