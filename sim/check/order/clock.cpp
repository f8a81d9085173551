#include "check/order/clock.h"

#include <bit>

namespace inflight::check {

const Knowledge& SparseClock::operator[](Component component) const {
  static constexpr Knowledge kNothing;
  const std::span<const Entry> all = entries();
  const auto found = std::ranges::lower_bound(all, component, {}, &Entry::first);
  return found != all.end() && found->first == component ? found->second : kNothing;
}

SparseClock SparseClock::joined(const SparseClock& other) const {
  constexpr std::size_t kWorthRemembering = 64;
  if (!other.shared_ || is_copy_of(other)) return *this;
  if (!shared_) return other;
  const Shared& theirs = *other.shared_;
  if (theirs.entries.size() < kWorthRemembering) return merged_with(other.entries(), other);
  SparseClock result;
  if (theirs.last_joined_to.lock() == shared_) result.shared_ = theirs.last_result.lock();
  if (result.shared_) return result;
  result = merged_with(other.entries(), other);
  theirs.last_joined_to = shared_;
  theirs.last_result = result.shared_;
  return result;
}

SparseClock SparseClock::union_of(std::span<SparseClock> clocks) {
  for (std::size_t step = 1; step < clocks.size(); step *= 2) {
    for (std::size_t i = 0; i + step < clocks.size(); i += 2 * step) {
      clocks[i] = clocks[i].joined(std::exchange(clocks[i + step], {}));
    }
  }
  return clocks.empty() ? SparseClock() : clocks.front();
}

SparseClock SparseClock::joined(const Entry& entry) const { return merged_with({&entry, 1}, {}); }

SparseClock SparseClock::merged_with(std::span<const Entry> others, const SparseClock& twin) const {
  const std::span<const Entry> own = entries();
  Entries merged;
  merged.reserve(std::max(own.size(), others.size()));
  auto mine = own.begin();
  for (const Entry& theirs : others) {
    while (mine != own.end() && mine->first < theirs.first) merged.push_back(*mine++);
    if (mine != own.end() && mine->first == theirs.first) {
      merged.push_back(*mine++);
      merged.back().second.join(theirs.second);
    } else {
      merged.push_back(theirs);
    }
  }
  while (mine != own.end()) merged.push_back(*mine++);
  if (std::ranges::equal(merged, own)) return *this;
  if (std::ranges::equal(merged, twin.entries())) return twin;
  return SparseClock({merged.data(), merged.size()});
}

Epoch Completions::known_to(const Clock& clock, Component semaphore) const {
  const auto waves = seen_.find(semaphore);
  if (waves == seen_.end()) return 0;
  Epoch known = 0;
  for (const auto& [wave, steps] : waves->second) {
    const auto later =
        std::ranges::upper_bound(steps, clock[wave].epoch, {}, &std::pair<Epoch, Epoch>::first);
    if (later != steps.begin()) known = std::max(known, std::prev(later)->second);
  }
  return known;
}

const Knowledge& Clock::far_knowledge(Component component) const {
  if (component < kFirstSemaphore) return far_[component];
  return of_semaphore_ = {.epoch = completions_->known_to(*this, component)};
}

void Clock::learn_far(Component component, Knowledge knowledge) {
  far_ = far_.joined({component, knowledge});
}

void Clock::join(const Clock& other) {
  used_ |= other.used_;
  const std::span<Knowledge> own(near_);
  const std::span<const Knowledge> theirs(other.near_);
  for (std::uint64_t left = other.used_; left != 0; left &= left - 1) {
    for (auto i = static_cast<std::size_t>(std::countr_zero(left)); i < own.size();
         i += kUsedBits) {
      // Most were shared at the last barrier.
      if (theirs[i].epoch > own[i].runner_up && theirs[i] != own[i]) own[i].join(theirs[i]);
    }
  }
  far_ = far_.joined(other.far_);
}

void Clock::join(const SparseClock& other) {
  const std::span<const SparseClock::Entry> entries = other.entries();
  auto entry = std::ranges::lower_bound(entries, first_, {}, &SparseClock::Entry::first);
  for (; entry != entries.end() && is_near(entry->first); ++entry) {
    learn(entry->first, entry->second);
  }
  far_ = far_.joined(other);
}

SparseClock Clock::near() const {
  std::vector<SparseClock::Entry> entries;
  for (std::size_t i = 0; i < near_.size(); ++i) {
    if (near_[i].epoch > 0) entries.emplace_back(first_ + i, near_[i]);
  }
  return SparseClock(entries);
}

}  // namespace inflight::check
