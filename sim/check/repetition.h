#pragma once

#include <map>
#include <vector>

#include "op/program.h"

namespace inflight::check {

/// Tells that waves go round in circles, from their states after each transfer, wait or jump.
/// Whatever a wave has loaded is then in a register, so a counter in memory shows too.
class Repetition {
 public:
  /// Returns false once it is plain that this wave does not repeat itself, or may stop doing so.
  bool add(WaveIndex wave, const Op& latest, Stream& stream);
  /// The waves that have been seen to repeat themselves.
  std::size_t circling() const { return circling_; }

 private:
  static constexpr std::size_t kLongestCircle = 1024;
  static constexpr std::size_t kRounds = 4;

  std::map<WaveIndex, std::vector<std::uint64_t>> states_;
  std::size_t circling_ = 0;
};

}  // namespace inflight::check
