#include "frontend/simt/guesses.h"

#include <fmt/core.h>

#include <utility>

#include "frontend/simt/kinds.h"

namespace inflight::simt {
namespace {

/// Any copy outweighs all accesses, and any access all arithmetic.
std::array<std::size_t, 3> work_in(const FlowGraph& graph,
                                   const std::vector<std::uint32_t>& nodes) {
  std::array<std::size_t, 3> work{};
  for (const std::uint32_t node : nodes) {
    const Role role = graph[node].role;
    if (role == Role::copy) ++work[0];
    if (role != Role::quiet) ++work[1];
    ++work[2];
  }
  return work;
}

}  // namespace

Guesses::Seen& Guesses::seen(const Place& branch) {
  const auto [entry, is_new] = seen_.try_emplace(branch.first + branch.node);
  Seen& seen = entry->second;
  if (is_new) {
    seen.fork = branch.graph.fork(branch.node);
    seen.works_if_taken =
        seen.fork.stays_in_loop >= 0
            ? seen.fork.stays_in_loop == 1
            : work_in(branch.graph, seen.fork.only[1]) > work_in(branch.graph, seen.fork.only[0]);
  }
  return seen;
}

bool Guesses::decide(const Place& branch, InputSet unknown, std::optional<bool> leaning,
                     Trips& trips) {
  const unsigned line = branch.graph[branch.node].line;
  Seen& state = seen(branch);
  const bool taken = leaning.value_or(state.works_if_taken);
  const bool stays = state.fork.stays_in_loop == (taken ? 1 : 0);
  if (assumes_ && stays && may_guess(unknown)) {
    if (!assumptions_.contains(line)) {
      assumptions_[line] = fmt::format("this loop on loaded data was assumed to make {} trips; {}",
                                       kAssumedTrips, inputs_.remedy(unknown));
    }
    return ++trips[line] % kAssumedTrips == 0 ? !taken : taken;
  }
  if (!may_guess(unknown) ||
      (stays && (state.fork.is_only_exit || ++state.guessed_trips > kMaxGuessedTrips))) {
    throw GiveUp{fmt::format("{}: the {} at line {} depends on it", inputs_.remedy(unknown),
                             stays ? "loop" : "branch", line),
                 unknown};
  }
  if (!leaning && !assumptions_.contains(line)) {
    assumptions_[line] =
        fmt::format("this branch on loaded data is timed as {}; --branch {}={} changes that",
                    taken ? "taken" : "not taken", line, taken ? "not-taken" : "taken");
  }
  follow(branch, taken, unknown);
  return taken;
}

bool Guesses::decide_lanes(unsigned line, InputSet unknown, Trips& trips) {
  if (!may_guess(unknown)) {
    throw GiveUp{fmt::format("{}: the lanes that are active after line {} depend on it",
                             inputs_.remedy(unknown), line),
                 unknown};
  }
  if (assumes_ && ++trips[line] % kAssumedLaneTrips == 0) {
    assumptions_[line] = fmt::format(
        "lanes that depend on loaded data were assumed to be switched off here once in {} times",
        kAssumedLaneTrips);
    return true;
  }
  if (!assumptions_.contains(line)) {
    assumptions_[line] = fmt::format(
        "lanes that depend on loaded data are timed as active; --branch {}=taken switches them off",
        line);
  }
  return false;
}

void Guesses::follow(const Place& branch, bool taken, InputSet unknown) {
  Seen& state = seen(branch);
  if (std::exchange(state.followed[taken ? 1 : 0], true)) return;
  for (const std::uint32_t node : state.fork.only[taken ? 0 : 1]) {
    if (branch.graph[node].role == Role::copy)
      copy_emptied(branch.first + node, branch.graph[node].line, unknown);
  }
}

std::vector<Remark> Guesses::with_remarks(std::vector<Remark> all) const {
  for (const auto& [line, text] : assumptions_)
    all.push_back({Remark::Level::assumption, "guess", line, text});
  for (const unsigned line : choices_)
    all.push_back({Remark::Level::assumption, "guess", line, "this goes as --branch says"});
  for (const auto& [copy, unknown] : suspects_) {
    if (copy.first < reached_.size() && reached_[copy.first]) continue;
    all.push_back({Remark::Level::incomplete, std::string(kind::kUnreachedCopy.name), copy.second,
                   inputs_.remedy(unknown) +
                       ": a branch on loaded data was guessed, and this copy never ran"});
  }
  return all;
}

}  // namespace inflight::simt
