#pragma once

#include <boost/container/flat_set.hpp>
#include <deque>
#include <map>
#include <optional>
#include <vector>
#include "config/machine.h"
#include "op/op.h"
#include "op/program.h"

namespace inflight::explore {

/// A place where a wave's course depends on a term.
struct Fork {
  unsigned line = 0;
  /// If one side leaves a loop, the side that stays in it.
  std::optional<bool> stays_if = std::nullopt;
  /// Tells apart the forks of one line.
  std::uint32_t part = 0;

  std::uint64_t key() const { return std::uint64_t{line} << 32 | part; }
};

/// Sums up what the waves of a workgroup have done, so that the search can tell when it comes to a
/// fork with nothing that it has not brought there before.
///
/// A hazard is a pair of accesses, so it is enough to carry each access that is not yet settled
/// down each side of a fork, and not each set of them.
class Trail {
 public:
  /// Digests of the things that are true at a fork.
  struct Situation {
    /// The wave's own state, and then each access that could still be part of a hazard.
    std::vector<std::uint64_t> facts;
    /// The latest side of every fork, which tells apart far more paths.
    std::uint64_t history = 0;
  };

  /// `deepest_waits` has each counter's largest count in any wait, and is kept up to date.
  Trail(const Machine& machine, const Launch& launch,
        IdVector<CounterId, std::uint32_t>& deepest_waits);

  /// Must see each Op of each wave. Waves are numbered within the workgroup.
  void add(std::uint32_t wave, const Op& op);
  Situation at(std::uint32_t wave, const Fork& fork);
  void take(std::uint32_t wave, const Fork& fork, bool side);
  /// How often in a row the wave has taken its latest side here.
  std::uint32_t run_at(std::uint32_t wave, const Fork& fork) {
    return waves_[wave].visits[fork.key()].run;
  }

  /// If some instruction of the wave walks through a scratchpad in even steps, where it has come
  /// to.
  std::optional<Address> walk_of(std::uint32_t wave) const { return waves_[wave].latest_walk; }

 private:
  /// A loop's first trips are told apart by their number, for the sake of prologues and epilogues.
  static constexpr std::uint32_t kFirstTrips = 4;
  static constexpr std::size_t kMostRemembered = 256;
  /// An address that has risen or fallen evenly this often is in no ring, and so never repeats. Its
  /// further trips differ only by a shift, and count as one.
  static constexpr std::uint32_t kLongWalk = 32;

  /// A line and its bytes on the chip.
  using Access = std::uint64_t;
  using Accesses = boost::container::flat_set<Access>;
  struct Queue {
    std::uint32_t issued = 0;
    std::deque<std::pair<Access, std::uint32_t>> pending;  ///< Each with its number.
  };
  struct Visit {
    std::uint32_t run = 0;
    std::optional<bool> side;
    std::uint64_t events = 0;  ///< The wave's at the time.
  };
  struct Walk {
    Address base = 0;
    Address stride = 0;
    std::uint32_t steps = 0;
  };
  struct Wave {
    IdVector<Machine::QueueId, Queue> queues;
    Accesses complete;
    Accesses released;
    /// The barrier or variable at which it was last seen, and has passed by its next step.
    std::optional<std::uint64_t> awaited;
    std::uint64_t events = 0;  ///< A sum, so that a difference stands for those between two times.
    std::uint64_t latest_copy = 0;
    std::uint64_t latest_side = 0;
    std::uint64_t history = 0;
    std::map<std::uint64_t, Visit> visits;
    std::map<Access, Walk> walks;
    std::optional<Address> latest_walk;
  };

  static Access with_address(Wave& wave, Access access, Address base);
  void issue(Wave& wave, const Site& site, const Transfer& transfer);
  void wait(Wave& wave, const Wait& wait);
  void complete(Wave& wave, Access access) const;
  void catch_up(Wave& wave);

  const Machine& machine_;
  IdVector<CounterId, std::uint32_t>& deepest_waits_;
  bool is_alone_;
  std::vector<Wave> waves_;
  /// The copies that each barrier or variable completes.
  std::map<std::uint64_t, std::deque<Access>> signalled_;
  /// By fork, the wave that came last, and its side.
  std::map<std::uint64_t, std::pair<std::uint32_t, bool>> latest_visitors_;
};

}  // namespace inflight::explore
