#pragma once

#include <deque>
#include <vector>

namespace inflight::model {

/// Items that keep their address, and are used again. One that is taken is as it was given back.
template <typename Item>
class Pool {
 public:
  Item& take() {
    if (free_.empty()) return items_.emplace_back();
    Item& item = *free_.back();
    free_.pop_back();
    return item;
  }
  void give_back(Item& item) { free_.push_back(&item); }

 private:
  std::deque<Item> items_;
  std::vector<Item*> free_;
};

}  // namespace inflight::model
