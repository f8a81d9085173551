#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "op/ids.h"

namespace inflight::model {

constexpr Cycle kNever = UINT64_MAX;

/// Things to do, earliest first. Ties keep their order of arrival, so that runs repeat exactly.
template <typename Item>
class Agenda {
 public:
  Cycle next_time() const { return entries_.empty() ? kNever : entries_.top().time; }
  void add(Cycle time, Item item) { entries_.push({time, sequence_++, std::move(item)}); }
  Item take() {
    Item item = entries_.top().item;
    entries_.pop();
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

  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> entries_;
  std::uint64_t sequence_ = 0;
};

/// An Agenda for a few items, most of which are due soon.
template <typename Item>
class ShortAgenda {
 public:
  Cycle next_time() const { return entries_.empty() ? kNever : entries_.back().first; }
  void add(Cycle time, Item item) {
    std::size_t place = entries_.size();
    entries_.emplace_back();
    for (; place > 0 && entries_[place - 1].first <= time; --place)
      entries_[place] = entries_[place - 1];
    entries_[place] = {time, item};
  }
  Item take() {
    const Item item = entries_.back().second;
    entries_.pop_back();
    return item;
  }

 private:
  std::vector<std::pair<Cycle, Item>> entries_;  // the earliest last
};

}  // namespace inflight::model
