#pragma once

#include <boost/container/small_vector.hpp>

#include "check/findings/judge.h"

namespace inflight::check {

/// The registers that one wave's instructions may not be done with, where an interlock is off and a
/// counter is all that protects them.
class HeldRegisters {
 public:
  HeldRegisters(const Machine& machine, std::size_t registers)
      : machine_(machine), registers_(registers) {}

  void set(const Interlock& interlock, WaveOrder& wave);
  bool is_unlocked(CounterId counter) const { return (unlocked_ >> index_of(counter) & 1) != 0; }
  /// If not, `use` has nothing to do.
  bool is_active() const { return unlocked_ != 0; }
  bool concerns(const CompactCompute& op) const {
    return counts_results_ ||
           (is_active() && (is_held_[op.writes[0]] | is_held_[op.writes[1]]) != 0);
  }

  /// Judges the registers of an Op, and takes those of a Compute.
  void use(const Op& op, WaveOrder& wave, Judge& judge);
  /// Takes those of a transfer that has been issued as `access`.
  void take(const Op& op, const Access& access, WaveOrder& wave);

 private:
  using Guard = Machine::Counter::Guard;

  struct Hold {
    const Site* site = nullptr;
    Epoch step = 0;
    Stamp released;
    /// The end of the whole operation, which implies that.
    std::optional<Stamp> complete = std::nullopt;
    QueueId queue{};
    OperationId operation{};
    bool is_result = false;
    /// When it can no longer be issued again, which implies that it has read its sources.
    std::optional<Stamp> translated = std::nullopt;
  };

  Guard guard_of(QueueId queue) const;
  bool spares(QueueId queue, OperationId operation) const;
  void prepare(const Op& op, const Transfer& transfer, WaveOrder& wave, Judge& judge);
  void touch(const Op& op, unsigned number, bool overwrites, WaveOrder& wave, Judge& judge);
  bool is_safe(const Hold& hold, const HeldUse& use, const WaveOrder& wave, Judge& judge) const;
  void keep(std::span<const RegisterRange> ranges, const Hold& hold);

  const Machine& machine_;
  std::size_t registers_;
  std::uint64_t unlocked_ = 0;  // bit n stands for counter n
  bool counts_results_ = false;
  // Both are made when an interlock first goes off.
  RegisterTable<std::uint8_t> is_held_;
  std::vector<boost::container::small_vector<Hold, 1>> holds_;
  /// The latest instruction that could be issued again.
  std::optional<Hold> replayable_;
};

}  // namespace inflight::check
