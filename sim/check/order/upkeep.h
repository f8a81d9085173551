#pragma once

#include <map>
#include <vector>

#include "check/order/wave_order.h"
#include "check/shadow/access.h"

namespace inflight::check {

/// The write-backs and invalidations that waves have issued, and the other operations that rules go
/// `through`. Each acts on whatever its wave knew of.
class Upkeep {
 public:
  struct Event {
    Access access;
    SparseClock known;

    bool follows_issue_of(const Access& earlier, const Machine& machine) const {
      return known.covers({WaveOrder::steps_of(machine, earlier.wave), earlier.step});
    }
  };

  Upkeep(const Machine& machine, const Launch& launch);

  void note(const Access& access, const WaveOrder& wave) {
    if ((operations_ >> index_of(access.operation) & 1) != 0)
      events_[{access.operation, wave.index()}].push_back({access, wave.clock().sparse()});
  }

  /// For each of `waves` waves from `first` on, the first of its events of `operation` that came
  /// after the issue of `earlier`, and those that it made later.
  std::vector<std::span<const Event>> after(const Access& earlier, OperationId operation,
                                            WaveIndex first, std::uint32_t waves) const;
  /// One of `operation` in the workgroup of `earlier` that came after it, and that `wave` knows to
  /// be complete, or null.
  const Access* behind(const Access& earlier, OperationId operation, const WaveOrder& wave) const;

 private:
  const Machine& machine_;
  std::uint32_t waves_;
  std::uint64_t operations_ = 0;  // bit n stands for operation n
  /// By issuer, in the order of issue.
  std::map<std::pair<OperationId, WaveIndex>, std::vector<Event>> events_;
};

}  // namespace inflight::check
