#pragma once

#include <vector>

#include "explore/terms.h"

namespace inflight::explore {

/// What one replay has taken to be true, in order.
class Conditions {
 public:
  /// How much a search for another path must respect a condition.
  enum class Grip : std::uint8_t {
    detail,     ///< Which lanes ran. Only this very replay needs it.
    trip,       ///< How often a loop ran.
    recurring,  ///< A side that the wave chooses again and again, and so may hang on the trip.
    side,
  };

  struct Condition {
    Term holds;
    Grip grip = Grip::side;

    std::vector<Term> leaves;
    std::uint64_t place = 0;
  };

  explicit Conditions(const Terms& terms) : terms_(terms) {}

  std::size_t size() const { return all_.size(); }
  const std::vector<Condition>& all() const { return all_; }
  /// The value of a test, if it plainly follows from the conditions.
  std::optional<bool> implied(Term test, unsigned depth = 8) const;
  /// `place` tells where, and in which wave, a side was chosen.
  void add(Term holds, Grip grip, std::uint64_t place = 0);

  /// `goal`, and those of the first `count` that bear on it and have at least this grip.
  std::vector<Term> bearing_on(Term goal, std::size_t count, Grip least) const;

 private:
  void learn(Term test, bool value);
  Grip grip_of(const Condition& condition) const;

  const Terms& terms_;
  std::vector<Condition> all_;
  boost::unordered_map<std::uint64_t, unsigned> added_at_;
  boost::unordered_map<std::uint64_t, bool> known_;

  boost::unordered_map<std::uint64_t, std::vector<std::size_t>> by_leaf_;
};

}  // namespace inflight::explore
