#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "op/ids.h"

namespace inflight::check {

/// One run of an instruction: the first of its line that its wave begins or ends at this step.
struct Moment {
  WaveIndex wave = 0;
  std::int32_t step = 0;
  unsigned line = 0;

  auto operator<=>(const Moment&) const = default;
};

/// Two accesses that nothing orders.
struct Occurrence {
  Moment earlier;
  Moment later;
};

/// What is known of the accesses behind a finding.
struct Race {
  static constexpr std::size_t kMostOccurrences = 1024;

  /// The first few. Empty if the finding is no race.
  std::vector<Occurrence> occurrences;
  /// The earlier access, as "copy" and as its instruction.
  std::string noun = {};
  std::string mnemonic = {};
  /// If set, the earlier instruction matters for this long after its issue, not until it is
  /// complete.
  std::optional<Cycle> hold = std::nullopt;
  /// The later access is a copy's write, which begins only once data has come from memory.
  bool later_lands = false;
};

}  // namespace inflight::check
