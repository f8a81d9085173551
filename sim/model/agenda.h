#pragma once

#include <array>
#include <bit>
#include <boost/container/small_vector.hpp>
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

/// An Agenda for items that are mostly due within a few cycles. Those wait on a wheel with a slot
/// for each cycle, and need no sorting.
template <typename Item>
class ShortAgenda {
 public:
  Cycle next_time() const { return std::min(next_on_wheel_, others_.next_time()); }

  void add(Cycle time, Item item) {
    if (time - now_ >= kSlots) {
      others_.add(time, item);
      return;
    }
    slots_[time % kSlots].items.push_back(item);
    occupied_ |= std::uint32_t{1} << time % kSlots;
    next_on_wheel_ = std::min(next_on_wheel_, time);
  }

  Item take() {
    now_ = std::max(now_, next_time());
    // Of two items for one cycle, the one that missed the wheel came first.
    if (others_.next_time() <= next_on_wheel_) return others_.take();
    Slot& slot = slots_[now_ % kSlots];
    const Item item = slot.items[slot.taken++];
    if (slot.taken < slot.items.size()) return item;
    slot.items.clear();
    slot.taken = 0;
    occupied_ &= ~(std::uint32_t{1} << now_ % kSlots);
    next_on_wheel_ =
        occupied_ == 0 ? kNever : now_ + std::countr_zero(std::rotr(occupied_, now_ % kSlots));
    return item;
  }

 private:
  static constexpr unsigned kSlots = 32;
  struct Slot {
    boost::container::small_vector<Item, 4> items;
    std::size_t taken = 0;
  };

  Cycle now_ = 0;  // the latest time taken
  Cycle next_on_wheel_ = kNever;
  std::uint32_t occupied_ = 0;
  Agenda<Item> others_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace inflight::model
