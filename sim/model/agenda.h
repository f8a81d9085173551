#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

#include "op/ids.h"

namespace inflight::model {

constexpr Cycle kNever = UINT64_MAX;

/// Things to do, earliest first. Ties keep their order of arrival, so that runs repeat exactly.
template <typename Item>
class Agenda {
 public:
  Cycle next_time() const { return next_time_; }
  void add(Cycle time, Item item) {
    entries_.push({time, sequence_++, std::move(item)});
    next_time_ = std::min(next_time_, time);
  }
  Item take() {
    Item item = entries_.top().item;
    entries_.pop();
    next_time_ = entries_.empty() ? kNever : entries_.top().time;
    return item;
  }

 private:
  struct Entry {
    Cycle time;
    std::uint64_t sequence;
    Item item;

    bool operator>(const Entry& other) const {
      return time != other.time ? time > other.time : sequence > other.sequence;
    }
  };

  Cycle next_time_ = kNever;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> entries_;
  std::uint64_t sequence_ = 0;
};

/// An Agenda for items that are mostly due within a few cycles. Those wait on a wheel with a line
/// for each cycle, linked through their `next_in_line`, and need no sorting.
template <typename Item>
class ShortAgenda {
 public:
  ShortAgenda() = default;
  ShortAgenda(const ShortAgenda&) = delete;
  ShortAgenda& operator=(const ShortAgenda&) = delete;

  Cycle next_time() const { return std::min(next_on_wheel_, others_.next_time()); }

  void add(Cycle time, Item& item) {
    if (time - now_ >= kLines) [[unlikely]] {
      others_.add(time, &item);
      return;
    }
    item.next_in_line = nullptr;
    *std::exchange(lines_[time % kLines].end, &item.next_in_line) = &item;
    occupied_ |= std::uint64_t{1} << time % kLines;
    next_on_wheel_ = std::min(next_on_wheel_, time);
  }

  Item& take() {
    // Of two items for one cycle, the one that missed the wheel came first.
    if (others_.next_time() <= next_on_wheel_) [[unlikely]] {
      now_ = std::max(now_, others_.next_time());
      return *others_.take();
    }
    now_ = next_on_wheel_;
    Line& line = lines_[now_ % kLines];
    Item& item = *std::exchange(line.first, line.first->next_in_line);
    // By table and arithmetic, since the host could not predict a branch on this.
    const bool was_last = line.first == nullptr;
    line.end = std::array{line.end, &line.first}[was_last];
    occupied_ ^= std::uint64_t{was_last} << now_ % kLines;
    next_on_wheel_ =
        occupied_ == 0 ? kNever : now_ + std::countr_zero(std::rotr(occupied_, now_ % kLines));
    return item;
  }

 private:
  static constexpr unsigned kLines = 64;
  struct Line {
    Item* first = nullptr;
    Item** end = &first;
  };

  Cycle now_ = 0;  // the latest time taken
  Cycle next_on_wheel_ = kNever;
  std::uint64_t occupied_ = 0;
  Agenda<Item*> others_;
  std::array<Line, kLines> lines_;
};

}  // namespace inflight::model
