#pragma once

#include <boost/unordered_set.hpp>
#include <deque>
#include <memory>
#include <span>
#include "explore/conditions.h"

namespace inflight::explore {

/// Digests of things that some replay should do, such as to take one side with one fact.
using Aims = std::vector<std::uint64_t>;

/// A way that some replay did not go.
struct Turn {
  unsigned line = 0;
  Aims aims;
  /// What would meet the aims: one test for them all, or one for each.
  std::vector<Term> goals;
  /// The loosest conditions that it must keep, if it can.
  Conditions::Grip grip = Conditions::Grip::trip;
  /// It is taken after all the others, and only a few such are.
  bool is_spare = false;

  // How that replay came there.
  std::shared_ptr<const Conditions> conditions = nullptr;
  std::size_t count = 0;  ///< Of those that came before.
  std::size_t forks = 0;
  std::shared_ptr<const Model> model = nullptr;
};

/// What the replays have done, and the turns that would do more.
class Frontier {
 public:
  bool is_new(std::uint64_t aim) const { return met_.count(aim) == 0; }
  bool has_new(std::span<const std::uint64_t> aims) const {
    return std::ranges::any_of(aims, [&](std::uint64_t aim) { return is_new(aim); });
  }
  void meet(std::span<const std::uint64_t> aims) { met_.insert(aims.begin(), aims.end()); }
  /// Counts an attempt at the aims that are new. False if each has had enough.
  bool may_try(std::span<const std::uint64_t> aims) {
    bool may = false;
    for (const std::uint64_t aim : aims) may |= is_new(aim) && attempts_[aim]++ < kMaxAttempts;
    return may;
  }

  /// A spare aim has one attempt.
  bool may_spare(std::uint64_t aim) { return is_new(aim) && attempts_[aim]++ == 0; }

  void add(Turn turn) {
    std::deque<Turn>& turns = turn.is_spare ? spare_ : needed_;
    if (!turn.is_spare || turns.size() < kMaxSpareTurns) turns.push_back(std::move(turn));
  }
  /// The next turn that has something new to do, with only the goals that are new.
  std::optional<Turn> next();
  std::size_t needed() const { return needed_.size(); }

 private:
  /// One fact may be brought to a fork under other conditions, of which only some allow a side.
  static constexpr unsigned kMaxAttempts = 8;
  static constexpr std::size_t kMaxSpareTurns = 256;

  boost::unordered_set<std::uint64_t> met_;
  boost::unordered_map<std::uint64_t, unsigned> attempts_;
  std::deque<Turn> needed_;
  std::deque<Turn> spare_;
  std::size_t spare_taken_ = 0;
};

}  // namespace inflight::explore
