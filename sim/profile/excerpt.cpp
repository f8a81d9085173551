#include "profile/excerpt.h"

#include <algorithm>

namespace inflight::profile {

template <typename Item, typename... Fields>
void Excerpt::keep(std::vector<Item>& items, Fields... fields) {
  const Item item = {static_cast<std::int64_t>(fields)...};
  if (cut && item[0] >= *cut) return;
  items.push_back(item);
  if (stalls.size() + flights.size() + counts.size() > kMaxItems) shorten();
}

void Excerpt::add(const Flight& flight) {
  keep(flights, flight.begin, flight.end - flight.begin, flight.wave, flight.line, flight.lane,
       flight.bytes);
}

void Excerpt::add(const Stall& stall) {
  const Cycle length = stall.end - stall.begin;
  if (!stall.blocking && length < kShortestContention) return;
  const std::size_t name = name_index(stall.cause);
  if (const Flight* const flight = stall.awaited) {
    keep(stalls, stall.begin, length, stall.wave, stall.line, name, flight->wave, flight->lane,
         flight->end);
  } else {
    keep(stalls, stall.begin, length, stall.wave, stall.line, name, -1, -1, -1);
  }
}

void Excerpt::add(const Count& count) {
  keep(counts, count.time, count.wave, name_index(count.counter), count.value);
}

std::size_t Excerpt::name_index(std::string_view name) {
  const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) names.emplace_back(name);
  return index;
}

// Waves report only roughly in order of time, so the cut may have to move again.
void Excerpt::shorten() {
  std::vector<std::int64_t> times;
  const auto for_each_list = [&](const auto& visit) {
    visit(stalls);
    visit(flights);
    visit(counts);
  };
  for_each_list([&](const auto& items) {
    for (const auto& item : items) times.push_back(item[0]);
  });
  const auto last_kept = times.begin() + kMaxItems * 9 / 10;
  std::ranges::nth_element(times, last_kept);
  cut = *last_kept;
  for_each_list([&](auto& items) {
    std::erase_if(items, [&](const auto& item) { return item[0] >= *cut; });
  });
}

}  // namespace inflight::profile
