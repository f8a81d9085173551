#pragma once

#include <algorithm>
#include <vector>

#include "model/agenda.h"
#include "model/events.h"

namespace inflight::model {

/// The operations that a counter or a queue holds. Some are known to leave at a certain time; the
/// others are open until the memory side has answered.
class Outstanding {
 public:
  struct Entry {
    Cycle done = 0;
    Issue issue = {};
  };

  explicit Outstanding(std::uint32_t capacity) : capacity_(capacity) {}

  /// The departure after which at most `count` remain. Its time is past if that is already so, and
  /// kNever if it is that of an open one.
  Entry at_most(std::uint32_t count) const {
    if (open_ > count) return {kNever};
    count -= open_;
    return known() > count ? entries_[entries_.size() - count - 1] : Entry{};
  }
  Entry room_for(std::uint32_t weight) const {
    return at_most(capacity_ - std::min(weight, capacity_));
  }

  /// There must be room. The entry is open if it is done at kNever.
  void add(Cycle now, const Entry& entry, std::uint32_t weight = 1) {
    while (known() > 0 && entries_[gone_].done <= now) ++gone_;
    if (gone_ >= kWorthMoving + known()) {
      entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(gone_));
      gone_ = 0;
    }
    entry.done == kNever ? void(open_ += weight) : insert(entry, weight);
    fill_.peak = std::max(fill_.peak, known() + open_);
    if (known() + open_ < capacity_) return;
    known() > 0 ? fill_.full_cycles += entries_[gone_].done - now : full_since_ = now;
  }
  /// Gives an open entry its time.
  void settle(const Entry& entry, std::uint32_t weight = 1) {
    open_ -= weight;
    insert(entry, weight);
    fill_.full_cycles += entry.done - std::min(entry.done, std::exchange(full_since_, kNever));
  }

  const Fill& fill() const { return fill_; }

 private:
  static constexpr std::size_t kWorthMoving = 8;

  std::uint32_t known() const { return static_cast<std::uint32_t>(entries_.size() - gone_); }
  void insert(const Entry& entry, std::uint32_t weight) {
    for (; weight > 0; --weight) {
      std::size_t place = entries_.size();
      entries_.emplace_back();
      for (; place > gone_ && entries_[place - 1].done > entry.done; --place) {
        entries_[place] = entries_[place - 1];
      }
      entries_[place] = entry;
    }
  }

  std::uint32_t capacity_;
  std::uint32_t open_ = 0;
  std::size_t gone_ = 0;        // entries at the front that have left
  std::vector<Entry> entries_;  // in order of departure
  Cycle full_since_ = kNever;   // while it is full of open ones
  Fill fill_;
};

}  // namespace inflight::model
