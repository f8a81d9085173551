#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "profile/timeline.h"

namespace inflight::profile {

/// As much of the start of a timeline as a page can hold.
class Excerpt final : public Timeline {
 public:
  static constexpr std::size_t kMaxItems = 100'000;
  /// Shorter stalls that are not waits are too many, and too narrow to see.
  static constexpr Cycle kShortestContention = 16;

  /// Each starts with its time. A name is an index into `names`, and a missing flight is -1.
  using StallItem = std::array<std::int64_t, 8>;   ///< Length, wave, line, name; the awaited
                                                   ///< flight's wave, lane and end.
  using FlightItem = std::array<std::int64_t, 6>;  ///< Length, wave, line, lane, bytes.
  using CountItem = std::array<std::int64_t, 4>;   ///< Wave, name, value.

  void add_wave(const Span& life) override { waves.push_back(life); }
  void add(const Flight& flight) override;
  void add(const Stall& stall) override;
  void add(const Count& count) override;

  std::vector<Span> waves;
  std::vector<std::string> names;
  std::vector<StallItem> stalls;
  std::vector<FlightItem> flights;
  std::vector<CountItem> counts;
  /// If set, what begins from then on was left out.
  std::optional<std::int64_t> cut;

 private:
  template <typename Item, typename... Fields>
  void keep(std::vector<Item>& items, Fields... fields);
  std::size_t name_index(std::string_view name);
  void shorten();
};

}  // namespace inflight::profile
