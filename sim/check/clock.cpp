#include "check/clock.h"

namespace inflight::check {

const std::vector<SparseClock::Entry>& SparseClock::entries() const {
  static const std::vector<Entry> kNone;
  return entries_ ? *entries_ : kNone;
}

const Knowledge& SparseClock::operator[](Component component) const {
  static constexpr Knowledge kNothing;
  const auto found = std::ranges::lower_bound(entries(), component, {}, &Entry::first);
  return found != entries().end() && found->first == component ? found->second : kNothing;
}

SparseClock SparseClock::joined(const SparseClock& other) const {
  if (!other.entries_ || other.entries_ == entries_) return *this;
  if (!entries_) return other;
  std::vector<Entry> merged;
  merged.reserve(std::max(entries_->size(), other.entries_->size()));
  auto mine = entries_->begin();
  for (const Entry& theirs : *other.entries_) {
    while (mine != entries_->end() && mine->first < theirs.first) merged.push_back(*mine++);
    if (mine != entries_->end() && mine->first == theirs.first) {
      merged.push_back(*mine++);
      merged.back().second.join(theirs.second);
    } else {
      merged.push_back(theirs);
    }
  }
  merged.insert(merged.end(), mine, entries_->end());
  return SparseClock(std::move(merged));
}

void Clock::learn_far(Component component, Knowledge knowledge) {
  far_ = far_.joined(SparseClock({{component, knowledge}}));
}

void Clock::join(const Clock& other) {
  for (std::size_t i = 0; i < near_.size(); ++i) {
    // Most components are unused, or were shared at the last barrier.
    if (other.near_[i].epoch > near_[i].runner_up && other.near_[i] != near_[i])
      near_[i].join(other.near_[i]);
  }
  far_ = far_.joined(other.far_);
}

void Clock::join(const SparseClock& other) {
  const auto& entries = other.entries();
  auto entry = std::ranges::lower_bound(entries, first_, {}, &SparseClock::Entry::first);
  for (; entry != entries.end() && is_near(entry->first); ++entry) {
    near_[entry->first - first_].join(entry->second);
  }
  far_ = far_.joined(other);
}

SparseClock Clock::sparse() const {
  std::vector<SparseClock::Entry> entries;
  for (std::size_t i = 0; i < near_.size(); ++i) {
    if (near_[i].epoch > 0) entries.emplace_back(first_ + i, near_[i]);
  }
  return SparseClock(std::move(entries)).joined(far_);
}

}  // namespace inflight::check
