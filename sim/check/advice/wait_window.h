#pragma once

#include <map>
#include <set>
#include <vector>

#include "op/outline.h"
#include "op/program.h"

namespace inflight::check {

/// How a step stands to a wait, on the worst of the paths between them.
struct WaitDistance {
  /// The fewest operations, or groups, of the queue that lie between the two.
  int younger = 0;
  /// After the wait: other waits cover an operation by then, unless it has fewer younger ones than
  /// this. Before it: how many more operations back they leave uncovered.
  int room = 0;
  /// Nothing between the two frees source registers.
  bool holds_sources = true;

  bool operator==(const WaitDistance&) const = default;
};

/// By step.
using WaitWindow = std::map<std::uint32_t, WaitDistance>;
using ReplayedWays = std::set<std::pair<unsigned, Waypoint::Kind>>;

/// Finds the stretches of an outline, before and after a wait, that no other wait cuts off.
class WaitWindows {
 public:
  enum class Ways : std::uint8_t { all, replayed };

  WaitWindows(const Outline& outline, const ReplayedWays& ways);

  bool covers(const Wait& wait, std::size_t queue) const {
    const Outline::Queue& row = outline_.queues[queue];
    return wait.counter == row.counter || wait.counter == row.implied_by;
  }
  /// Only a computed jump could lead to it, with anything outstanding.
  bool is_entered_from_afar(std::uint32_t step) const {
    return step != 0 && backward_[step].empty();
  }

  /// The operations of a queue that may be outstanding at the wait.
  WaitWindow before(std::uint32_t wait, std::size_t queue, Ways ways) const;
  /// The steps that some of them could reach still outstanding, were the wait not there.
  WaitWindow after(std::uint32_t wait, std::size_t queue, Ways ways) const;

 private:
  struct Edge {
    std::uint32_t step = 0;
    bool is_replayed = false;
  };
  using Edges = std::vector<boost::container::small_vector<Edge, 2>>;

  WaitWindow spread(const Edges& edges, std::uint32_t wait, std::size_t queue, Ways ways) const;
  WaitDistance across(const Outline::Step& step, WaitDistance distance, std::size_t queue,
                      bool forwards) const;

  const Outline& outline_;
  Edges forward_;
  Edges backward_;
};

}  // namespace inflight::check
