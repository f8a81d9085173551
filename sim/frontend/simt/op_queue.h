#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "op/op.h"

namespace inflight::simt {

/// The Ops that one step of a wave has made, until they have been yielded.
class OpQueue {
 public:
  /// Takes the value that an Op observed.
  using Observer = std::function<void(std::int64_t)>;

  bool empty() const { return count_ == 0; }
  /// Null once all have been taken, which empties the queue.
  const Op* take() {
    if (taken_ < count_) return &entries_[taken_++].op;
    taken_ = count_ = 0;
    has_issued_ = false;
    return nullptr;
  }
  void skip() { ++taken_; }
  template <typename Visit>
  void for_each(const Visit& visit) {
    for (std::size_t i = taken_; i < count_; ++i) visit(entries_[i].op);
  }
  /// For the Op that was taken last.
  void observe(std::int64_t value) const {
    if (const Observer& observer = entries_[taken_ - 1].observer) observer(value);
  }

  /// An Op with an issue slot of its own and no registers. The caller gives it its action.
  Op& add(const Site* site, Observer&& observer = {}) {
    if (count_ == entries_.size()) entries_.emplace_back();
    Entry& entry = entries_[count_++];
    entry.op.site = site;
    entry.op.continues = false;
    entry.op.unknown_registers = 0;
    entry.op.reads = entry.op.writes = {};
    if (observer || entry.observer) entry.observer = std::move(observer);
    return entry.op;
  }
  /// One of the Ops of `instruction`. The first takes the issue slot and carries the registers.
  Op& add_for(const Op& instruction, Observer&& observer = {}) {
    Op& op = add(instruction.site, std::move(observer));
    op.continues = std::exchange(has_issued_, true);
    if (!op.continues) {
      op.reads = instruction.reads;
      op.writes = instruction.writes;
    }
    return op;
  }

 private:
  struct Entry {
    Op op;
    Observer observer;
  };

  std::vector<Entry> entries_;  // those past `count_` are kept only to spare allocations
  std::size_t count_ = 0;
  std::size_t taken_ = 0;
  bool has_issued_ = false;
};

}  // namespace inflight::simt
