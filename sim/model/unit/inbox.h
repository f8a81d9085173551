#pragma once

#include <functional>
#include <vector>

#include "model/agenda.h"

namespace inflight::model {

/// What reaches a unit from outside its waves: responses, arrivals, answers and workgroups. Each
/// message is posted before its time and delivered at it. The inbox knows how late the posting may
/// be, and thus how far the unit may run ahead.
class Inbox {
 public:
  using Message = std::function<void(Cycle)>;

  /// Breaks ties between messages of one cycle. Engines and other units add their numbers to
  /// theirs.
  enum Source : std::uint32_t { kDispatcher, kHub, kFirstEngine, kFirstUnit = 1 << 13 };

  explicit Inbox(std::function<void(Cycle)> on_post) : on_post_(std::move(on_post)) {}

  void post(Cycle time, std::uint64_t rank, Message message) {
    messages_.add(time, rank, std::move(message));
    on_post_(time);
  }
  Cycle next_time() const { return messages_.next_time(); }
  void deliver_next() {
    const Cycle time = messages_.next_time();
    messages_.take()(time);
  }

  /// A message is owed. It will be posted no sooner than `from`, and at least `notice` cycles
  /// before its time, which must be 1 or more.
  void expect(Cycle from, Cycle notice) {
    ++owed_with(notice);
    stop_before(from + notice);
  }
  /// Posts one that was expected with that notice.
  void post_expected(Cycle notice, Cycle time, std::uint64_t rank, Message message) {
    --owed_with(notice);
    post(time, rank, std::move(message));
  }

  /// Starts an activation, which may last `run_ahead` cycles if nothing is owed.
  void open(Cycle now, Cycle run_ahead) {
    horizon_ = now + run_ahead - 1;
    for (const auto& [notice, count] : owed_) {
      if (count > 0) stop_before(now + notice);
    }
  }
  void stop_before(Cycle time) { horizon_ = std::min(horizon_, time - 1); }
  /// The last cycle for which every message is here.
  Cycle horizon() const { return horizon_; }

 private:
  std::uint32_t& owed_with(Cycle notice) {
    for (auto& [known, count] : owed_) {
      if (known == notice) return count;
    }
    return owed_.emplace_back(notice, 0).second;
  }

  Cycle horizon_ = 0;
  Agenda<Message> messages_;
  std::vector<std::pair<Cycle, std::uint32_t>> owed_;
  std::function<void(Cycle)> on_post_;
};

}  // namespace inflight::model
