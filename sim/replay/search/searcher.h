#pragma once

#include <optional>
#include "explore/search.h"
#include "replay/outcome.h"

namespace inflight::replay {

/// What a search may vary: an option's range, and the value to start from.
struct Varied {
  Range range;
  std::int64_t start = 0;
};

/// Runs the replays of one search, one at a time.
class Searcher {
 public:
  /// `launch` stands in for the outcome's own options.
  Searcher(const Outcome& outcome, LaunchOptions launch, check::Options options,
           std::span<const Varied> varied, std::int64_t& budget);

  /// Replays the search's model. Its findings include the uses of unwritten bytes.
  check::Result replay();
  explore::Search& search() { return search_; }
  const Program& program() const { return *program_; }
  const LaunchOptions& launch() const { return launch_; }
  /// The options that give the latest replay's values.
  std::vector<launch::Option> values();
  /// Some wave of the latest replay failed an assertion.
  bool has_aborted() const { return !search_.path().aborts.empty(); }

 private:
  void follow_grid();
  check::Result check_once();
  bool assumes_more();
  std::vector<check::Finding> unwritten_reads() const;

  const Outcome& outcome_;
  LaunchOptions launch_;
  check::Options options_;
  explore::Search search_;
  std::shared_ptr<const Program> program_;
  std::vector<launch::Option> bound_values_;
};

/// The values that an option which `--assume` chose can take. Nothing if it gives no one number.
std::optional<Varied> range_around(const Outcome& outcome, const LaunchOptions& launch,
                                   const launch::Option& option);

}  // namespace inflight::replay
