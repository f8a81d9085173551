#include "model/unit/calendar.h"

#include <algorithm>

namespace inflight::model {

Cycle Calendar::book(Cycle now, Cycle start, Cycle cycles) {
  forget_until(now);
  busy_ += cycles;

  // The new booking swallows every one that it meets, and grows by the time it lost to each.
  Booking merged{start, start + cycles};
  const auto first = std::partition_point(
      bookings_.begin() + static_cast<std::ptrdiff_t>(first_live_), bookings_.end(),
      [&](const Booking& other) { return other.end < merged.begin; });
  auto last = first;
  for (; last != bookings_.end() && last->begin < merged.end; ++last) {
    merged.end += last->end - std::max(last->begin, merged.begin);
    merged.begin = std::min(merged.begin, last->begin);
  }
  if (first == last) {
    bookings_.insert(first, merged);
  } else {
    *first = merged;
    bookings_.erase(first + 1, last);
  }
  return merged.end;
}

void Calendar::forget_until(Cycle time) {
  while (first_live_ < bookings_.size() && bookings_[first_live_].end < time) ++first_live_;
  constexpr std::size_t kWorthMoving = 32;
  if (first_live_ < std::max(kWorthMoving, bookings_.size() / 2)) return;
  bookings_.erase(bookings_.begin(), bookings_.begin() + static_cast<std::ptrdiff_t>(first_live_));
  first_live_ = 0;
}

}  // namespace inflight::model
