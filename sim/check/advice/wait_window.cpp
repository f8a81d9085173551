#include "check/advice/wait_window.h"

#include <algorithm>

namespace inflight::check {
namespace {

constexpr int kUnlimitedRoom = INT32_MAX;

}  // namespace

WaitWindows::WaitWindows(const Outline& outline, const ReplayedWays& ways)
    : outline_(outline), forward_(outline.steps.size()), backward_(outline.steps.size()) {
  const auto was_followed = [&](const Outline::Step& step, std::size_t way) {
    return !step.branches ||
           ways.contains({step.line, way == 0 ? Waypoint::Kind::not_taken : Waypoint::Kind::taken});
  };
  std::vector<bool> reached(outline.steps.size());
  for (std::vector<std::uint32_t> left = {0}; !left.empty();) {
    const std::uint32_t index = left.back();
    left.pop_back();
    if (reached[index]) continue;
    reached[index] = true;
    const Outline::Step& step = outline.steps[index];
    for (std::size_t way = 0; way < step.successors.size(); ++way) {
      if (was_followed(step, way)) left.push_back(step.successors[way]);
    }
  }
  for (std::uint32_t index = 0; index < outline.steps.size(); ++index) {
    const Outline::Step& step = outline.steps[index];
    for (std::size_t way = 0; way < step.successors.size(); ++way) {
      const bool is_replayed = reached[index] && was_followed(step, way);
      forward_[index].push_back({step.successors[way], is_replayed});
      backward_[step.successors[way]].push_back({index, is_replayed});
    }
  }
}

WaitWindow WaitWindows::before(std::uint32_t wait, std::size_t queue, Ways ways) const {
  WaitWindow window = spread(backward_, wait, queue, ways);
  std::erase_if(window, [&](const auto& entry) {
    return (outline_.steps[entry.first].issues >> queue & 1) == 0 &&
           !is_entered_from_afar(entry.first);
  });
  // The first commit after an operation closes its own group.
  if (outline_.queues[queue].counts_groups) {
    for (auto& [step, distance] : window) distance.younger = std::max(distance.younger - 1, 0);
  }
  return window;
}

WaitWindow WaitWindows::after(std::uint32_t wait, std::size_t queue, Ways ways) const {
  return spread(forward_, wait, queue, ways);
}

WaitWindow WaitWindows::spread(const Edges& edges, std::uint32_t wait, std::size_t queue,
                               Ways ways) const {
  WaitWindow window;
  std::set<std::uint32_t> changed;
  const auto leave = [&](std::uint32_t from, const WaitDistance& distance) {
    for (const Edge& edge : edges[from]) {
      if (distance.room <= 0 || (ways == Ways::replayed && !edge.is_replayed)) continue;
      const auto [entry, is_new] = window.try_emplace(edge.step, distance);
      const WaitDistance old = entry->second;
      entry->second = {std::min(old.younger, distance.younger), std::max(old.room, distance.room),
                       old.holds_sources || distance.holds_sources};
      if (is_new || entry->second != old) changed.insert(edge.step);
    }
  };
  const bool forwards = &edges == &forward_;
  leave(wait, {.room = kUnlimitedRoom});
  while (!changed.empty()) {
    const std::uint32_t step =
        changed.extract(forwards ? changed.begin() : std::prev(changed.end())).value();
    const WaitDistance distance = window.at(step);
    leave(step, step == wait ? distance : across(outline_.steps[step], distance, queue, forwards));
  }
  return window;
}

WaitDistance WaitWindows::across(const Outline::Step& step, WaitDistance distance,
                                 std::size_t queue, bool forwards) const {
  const Outline::Queue& row = outline_.queues[queue];
  distance.holds_sources &= !step.frees_sources;
  if (row.in_order && (step.counts >> queue & 1) != 0) {
    ++distance.younger;
    if (!forwards && distance.room != kUnlimitedRoom) --distance.room;
  }
  for (const Wait& wait : step.waits) {
    if (!covers(wait, queue) || (!row.in_order && wait.count != 0)) continue;
    const int count = static_cast<int>(std::min<std::uint32_t>(wait.count, UINT16_MAX));
    distance.room = std::min(
        distance.room, forwards ? count - distance.younger : count + (row.counts_groups ? 1 : 0));
  }
  return distance;
}

}  // namespace inflight::check
