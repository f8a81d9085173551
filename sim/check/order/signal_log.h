#pragma once

#include <boost/container/deque.hpp>
#include <vector>

#include "check/order/clock.h"
#include "op/op.h"

namespace inflight::check {

/// One change to a semaphore or flag.
struct SignalRecord {
  Stamp issue;
  const Site* site = nullptr;
  bool sets = false;  ///< `value` replaces the variable's value rather than adding to it.
  std::int64_t value = 0;
  SparseClock proves;
  /// For one that sets and does not release: the signals that it still comes after.
  SparseClock replaces = {};

  bool operator==(const SignalRecord& other) const {
    return issue.component == other.issue.component && issue.epoch == other.issue.epoch &&
           value == other.value && proves == other.proves;
  }
};

/// The signals from one wave to one variable, in order. Any clock knows a prefix of them, so what
/// it knows is found by bisection, and a long history does not slow a poll.
class SignalLog {
 public:
  struct Entry : SignalRecord {
    std::uint64_t number = 0;        ///< Among the signals from all waves.
    std::uint64_t added_before = 0;  ///< By this wave. It may wrap.
  };
  using Position = boost::container::deque<Entry>::const_iterator;

  void add(SignalRecord signal, std::uint64_t number);
  void forget_until(Epoch epoch);

  bool empty() const { return entries_.empty(); }
  bool has_stores() const { return !stores_.empty(); }
  Position begin() const { return entries_.begin(); }
  Position end() const { return entries_.end(); }
  Position first_after(Epoch epoch) const;
  /// The sum of the signals that add.
  std::int64_t added(const Position& from, const Position& to) const;
  /// The signals that set the variable, later than one epoch and no later than the other.
  std::vector<const Entry*> stores(Epoch after, Epoch until) const;
  /// Null if there is none.
  const Entry* last_store(Epoch until) const;

 private:
  boost::container::deque<const Entry*>::const_iterator first_store_after(Epoch epoch) const;
  boost::container::deque<Entry> entries_;
  boost::container::deque<const Entry*> stores_;
  std::uint64_t added_ = 0;
};

}  // namespace inflight::check
