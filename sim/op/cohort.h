#pragma once

#include <memory>
#include <span>
#include <vector>

#include "op/footprint.h"

namespace inflight {

/// How far one global access of each follower lies from the leader's.
struct Shifts {
  /// By member, of which the leader is the first, a place in `distances`.
  std::shared_ptr<const std::vector<std::uint32_t>> places;
  std::vector<Address> distances;

  Address of(std::size_t follower) const { return distances[(*places)[follower + 1]]; }
};

/// Workgroups that follow one that is being interpreted. Those that never part from it would run
/// the very same Ops, but for the addresses of global accesses.
class Cohort {
 public:
  virtual ~Cohort() = default;

  /// For a global side of the latest Op of one of the leader's waves. Null if all have the same
  /// bytes.
  virtual std::shared_ptr<const Shifts> shifts_of(std::uint32_t wave,
                                                  const Footprint& side) const = 0;
  /// By follower: 0 if it has not parted, else a number that it shares with those that parted with
  /// it.
  virtual std::span<const std::uint32_t> partings() const = 0;
  /// The instructions that were run for the followers' sake.
  virtual std::uint64_t work() const = 0;
  /// The leader has used a value that the cohort had taken from it, so its Ops are not to be
  /// trusted.
  virtual bool is_spoilt() const = 0;
};

}  // namespace inflight
