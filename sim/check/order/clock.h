#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace inflight::check {

/// A sequence of events that are known in order: a wave's own steps, the completions of one of its
/// queues, or the transfers that signal one semaphore.
using Component = std::uint64_t;
/// A position in such a sequence, from 1.
using Epoch = std::int32_t;

/// The phases of a barrier, which complete the transfers that pay it. Above those of every wave.
constexpr Component barrier_component(std::uint32_t workgroup, std::uint32_t id) {
  return Component{1} << 62 | Component{workgroup} << 32 | id;
}
constexpr bool is_barrier(Component component) { return component >> 62 == 1; }

/// The transfers that signal a semaphore. Above those of every barrier.
constexpr Component kFirstSemaphore = Component{1} << 63;

/// Names one event.
struct Stamp {
  Component component = 0;
  Epoch epoch = 0;
};

/// How far one component is known, and to which wait instruction that is owed. The runner-up says
/// what would be known without that instruction, which is what makes wait advice exact.
struct Knowledge {
  static constexpr std::uint32_t kNoWait = UINT32_MAX;

  Epoch epoch = 0;
  Epoch runner_up = 0;
  std::uint32_t wait_site = kNoWait;
  std::uint32_t wait_count = 0;

  Epoch fenced = 0;     ///< How far it was known at a Fence.
  Epoch preceding = 0;  ///< How far it has surely happened, even if nothing has made it visible.

  [[gnu::always_inline]] void join(const Knowledge& other) {
    const Epoch furthest_fenced = std::max(fenced, other.fenced);
    const Epoch furthest_preceding = std::max(preceding, other.preceding);
    if (other.epoch > epoch) {
      const Epoch mine = wait_site == other.wait_site ? runner_up : epoch;
      *this = other;
      runner_up = std::max(runner_up, mine);
    } else {
      runner_up = std::max(runner_up, wait_site == other.wait_site ? other.runner_up : other.epoch);
    }
    fenced = furthest_fenced;
    preceding = furthest_preceding;
  }
  bool operator==(const Knowledge&) const = default;
};

/// The known components of a clock, in ascending order. Immutable, so that it can be shared.
class SparseClock {
 public:
  using Entry = std::pair<Component, Knowledge>;

  SparseClock() = default;
  explicit SparseClock(std::span<const Entry> entries)
      : shared_(std::make_shared<const Shared>(entries)) {}
  /// All of them joined, in less time than one by one. They are used as scratch space.
  static SparseClock union_of(std::span<SparseClock> clocks);

  std::span<const Entry> entries() const {
    if (!shared_) return {};
    return {shared_->entries.data(), shared_->entries.size()};
  }
  const Knowledge& operator[](Component component) const;
  bool covers(Stamp stamp) const { return (*this)[stamp.component].epoch >= stamp.epoch; }
  SparseClock joined(const SparseClock& other) const;
  SparseClock joined(const Entry& entry) const;
  bool is_copy_of(const SparseClock& other) const { return shared_ == other.shared_; }
  bool operator==(const SparseClock& other) const {
    return std::ranges::equal(entries(), other.entries());
  }

 private:
  using Entries = boost::container::small_vector<Entry, 6>;
  struct Shared {
    explicit Shared(std::span<const Entry> all) : entries(all.begin(), all.end()) {}

    Entries entries;
    // After a launch-wide wait, every wave makes the same large join.
    mutable std::weak_ptr<const Shared> last_joined_to;
    mutable std::weak_ptr<const Shared> last_result;
  };

  /// It is this one or `twin` where it can be, since sharing spares an allocation.
  SparseClock merged_with(std::span<const Entry> others, const SparseClock& twin) const;

  std::shared_ptr<const Shared> shared_;
};

class Clock;

/// The steps at which waves saw the transfers of semaphores complete. Whoever knows such a step
/// knows of those transfers, so clocks need no component for each semaphore, of which a collective
/// has one for each device and step.
class Completions {
 public:
  void add(Stamp transfers, Stamp step) {
    seen_[transfers.component][step.component].emplace_back(step.epoch, transfers.epoch);
  }
  Epoch known_to(const Clock& clock, Component semaphore) const;

 private:
  /// By semaphore and wave: each step, and the transfers that were complete by then.
  std::unordered_map<Component, std::map<Component, std::vector<std::pair<Epoch, Epoch>>>> seen_;
};

/// A vector clock. The components of its own cluster are dense; the rest, which it can only
/// acquire through flags and semaphores, are sparse.
class Clock {
 public:
  Clock(Component first, std::size_t count, Completions& completions)
      : first_(first), near_(count), completions_(&completions) {}

  const Knowledge& operator[](Component component) const {
    return is_near(component) ? near_[component - first_] : far_knowledge(component);
  }
  bool covers(Stamp stamp) const { return (*this)[stamp.component].epoch >= stamp.epoch; }

  void learn(Component component, Knowledge knowledge) {
    if (is_near(component)) {
      near_[component - first_].join(knowledge);
      used_ |= std::uint64_t{1} << (component - first_) % kUsedBits;
    } else {
      learn_far(component, knowledge);
    }
  }
  void learn(Stamp stamp) { learn(stamp.component, {.epoch = stamp.epoch}); }
  /// At `step`, which is of this clock's own wave.
  void see_complete(Stamp transfers, Stamp step) { completions_->add(transfers, step); }
  /// Whether the event has happened by now, which is less than knowing its effects.
  bool follows(Stamp stamp) const {
    const Knowledge& known = (*this)[stamp.component];
    return std::max(known.epoch, known.preceding) >= stamp.epoch;
  }
  /// Comes after all that `other` does, of their cluster, and learns nothing from it.
  void follow(const Clock& other) {
    for (std::size_t i = 0; i < near_.size(); ++i) {
      near_[i].preceding =
          std::max({near_[i].preceding, other.near_[i].epoch, other.near_[i].preceding});
    }
  }
  void fence() {
    for (Knowledge& knowledge : near_) knowledge.fenced = knowledge.epoch;
  }
  /// `other` belongs to the same cluster.
  void join(const Clock& other);
  void join(const SparseClock& other);
  SparseClock sparse() const { return near().joined(far_); }
  /// The two parts of that. The second is often large, and shared by many clocks.
  SparseClock near() const;
  const SparseClock& far() const { return far_; }

 private:
  static constexpr std::size_t kUsedBits = 64;

  /// For a semaphore, it is valid until the next call.
  const Knowledge& far_knowledge(Component component) const;
  void learn_far(Component component, Knowledge knowledge);
  bool is_near(Component component) const { return component - first_ < near_.size(); }

  Component first_;
  std::vector<Knowledge> near_;
  /// Most queues are never used. Bit n is clear if that holds for components n, n + 64, and so on.
  std::uint64_t used_ = 0;
  SparseClock far_;  // may also hold older copies of near components
  Completions* completions_;
  mutable Knowledge of_semaphore_;
};

}  // namespace inflight::check
