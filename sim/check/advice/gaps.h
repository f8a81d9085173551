#pragma once

#include <vector>

#include "check/check.h"

namespace inflight::check {

/// The lines at which a wait could close a finding's gap.
struct GapSite {
  CounterId counter{};
  unsigned producer = 0;
  /// The last wait on that counter within the gap; 0 if there is none.
  unsigned last_wait = 0;
  /// The access or signal that ends the gap.
  unsigned end = 0;
  /// That wait is in a loop, and the end comes only after its last trip.
  bool follows_loop = false;
};

/// One for each error of `result` that has a gap. The program is replayed to find them, so that
/// the check need keep no history.
std::vector<GapSite> locate_gaps(const Program& program, const Machine& machine, Options options,
                                 const Result& result);

}  // namespace inflight::check
