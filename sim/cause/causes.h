#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cause/sources.h"
#include "check/result.h"

namespace inflight::cause {

/// One edit, and the findings that it removes. In unrolled code the edit may have several places.
struct Cause {
  check::Edit edit = check::Edit::other;
  /// Indices into the result's. The first has the thinnest margin, and reports quote it.
  std::vector<std::size_t> findings;
  /// For each place, the lines of the input that come from it. The cause stands at the first.
  std::vector<std::vector<unsigned>> places;
  std::optional<std::int64_t> margin = std::nullopt;
  bool is_known = false;

  unsigned line() const { return places.front().front(); }
};

/// Each finding is in exactly one. The gravest come first and, among those, the thinnest margins.
/// Those that the user has accepted come last.
std::vector<Cause> causes_of(std::span<const check::Finding> findings, const Sources& sources);

/// The same before alike causes are folded into one, so that each has one place.
std::vector<Cause> single_causes_of(std::span<const check::Finding> findings,
                                    const Sources& sources);

}  // namespace inflight::cause
