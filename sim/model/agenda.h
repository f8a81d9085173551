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

}  // namespace inflight::model
