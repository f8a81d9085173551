#pragma once

#include <optional>
#include "replay/search/searcher.h"

namespace inflight::replay {

/// A hazard, and the launch whose plain replay shows it.
struct Fault {
  check::Result result;
  /// What that launch has besides the user's options.
  std::vector<launch::Option> witness;
  LaunchOptions launch;
};

/// Finds options with which a replay that searches for nothing shows an error of the searcher's
/// latest replay. They give data if they can, and else the sides of branches.
std::optional<Fault> confirm(const Outcome& outcome, Searcher& searcher, const check::Result& found,
                             const check::Options& options);

/// The options that make a plain replay take the sides that the searcher's latest one took.
std::vector<launch::Option> sides_taken(Searcher& searcher);

}  // namespace inflight::replay
