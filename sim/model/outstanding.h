#pragma once

#include <algorithm>
#include <vector>

#include "model/events.h"

namespace inflight::model {

/// The operations that a counter or a queue holds, each with the time at which it will leave.
class Outstanding {
 public:
  struct Entry {
    Cycle done = 0;
    const Site* site = nullptr;
  };

  explicit Outstanding(std::uint32_t capacity) : capacity_(capacity) {}

  /// The departure after which at most `count` remain. Its time is past if that is already so.
  Entry at_most(std::uint32_t count) const {
    return entries_.size() > count ? entries_[entries_.size() - count - 1] : Entry{};
  }
  Entry room_for(std::uint32_t weight) const {
    return at_most(capacity_ - std::min(weight, capacity_));
  }

  /// There must be room.
  void add(Cycle now, const Entry& entry, std::uint32_t weight = 1) {
    const auto leaves_after = [](Cycle time) {
      return [time](const Entry& other) { return other.done > time; };
    };
    entries_.erase(entries_.begin(), std::ranges::find_if(entries_, leaves_after(now)));
    const auto later =
        std::find_if_not(entries_.rbegin(), entries_.rend(), leaves_after(entry.done));
    entries_.insert(later.base(), weight, entry);
    fill_.peak = std::max(fill_.peak, static_cast<std::uint32_t>(entries_.size()));
    if (entries_.size() >= capacity_) fill_.full_cycles += entries_.front().done - now;
  }

  const Fill& fill() const { return fill_; }

 private:
  std::uint32_t capacity_;
  std::vector<Entry> entries_;  // in order of departure
  Fill fill_;
};

}  // namespace inflight::model
