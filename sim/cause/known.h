#pragma once

#include <set>
#include <vector>

#include "cause/known_file.h"
#include "check/check.h"
#include "replay/outcome.h"

namespace inflight::cause {

/// The causes that a user has accepted, as they meet the launches of one command.
class Known {
 public:
  /// If it `accepts_new`, causes that `entries` lack are accepted too, and become `added`.
  Known(std::vector<KnownEntry> entries, bool accepts_new)
      : entries_(std::move(entries)), old_(entries_.size()), accepts_new_(accepts_new) {}

  /// Marks the findings of a diagnosed outcome. A hazard ends the search for other paths, so if
  /// all are known, it checks `bound` again without them, and adds what that finds.
  void apply(replay::Outcome& outcome, const replay::Outcome& bound, check::Options options);

  std::vector<KnownEntry> added() const {
    return {entries_.begin() + static_cast<std::ptrdiff_t>(old_), entries_.end()};
  }
  /// The entries for the kernels that were checked that no launch needed in full.
  std::vector<KnownEntry> stale() const;

 private:
  void mark(replay::Outcome& outcome);

  std::vector<KnownEntry> entries_;
  std::size_t old_;
  bool accepts_new_;
  std::set<std::string> kernels_;
  std::set<std::size_t> needed_;
};

/// The verdict on all that is not known.
check::Verdict verdict_beyond_known(const check::Result& result);

}  // namespace inflight::cause
