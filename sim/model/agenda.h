#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "op/ids.h"

namespace inflight::model {

constexpr Cycle kNever = UINT64_MAX;

/// Breaks ties between things of one cycle that come from several sources. Their order of arrival
/// cannot, since it depends on how far each source has run ahead.
constexpr std::uint64_t rank_of(std::uint64_t source, std::uint64_t number) {
  constexpr unsigned kNumberBits = 40;
  return source << kNumberBits | number;
}

/// Things to do, earliest first.
template <typename Item>
class Agenda {
 public:
  Cycle next_time() const { return next_time_; }
  /// For things from one source: ties keep their order of arrival.
  void add(Cycle time, Item item) { add(time, added_++, std::move(item)); }

  void add(Cycle time, std::uint64_t rank, Item item) {
    entries_.push_back({time, rank, std::move(item)});
    std::ranges::push_heap(entries_, is_later);
    next_time_ = std::min(next_time_, time);
  }
  Item take() {
    std::ranges::pop_heap(entries_, is_later);
    Item item = std::move(entries_.back().item);
    entries_.pop_back();
    next_time_ = entries_.empty() ? kNever : entries_.front().time;
    return item;
  }

 private:
  struct Entry {
    Cycle time;
    std::uint64_t rank;
    Item item;
  };
  static constexpr auto is_later = [](const Entry& a, const Entry& b) {
    return a.time != b.time ? a.time > b.time : a.rank > b.rank;
  };

  Cycle next_time_ = kNever;
  std::vector<Entry> entries_;  // a heap
  std::uint64_t added_ = 0;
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
