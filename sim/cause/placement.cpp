#include "cause/placement.h"

#include <algorithm>
#include <ranges>

namespace inflight::cause {

namespace {

using check::Edit;
using Entry = History::Entry;

/// What a wave runs after the earlier access of a race, up to and with the access or the signal
/// that needs it complete.
struct Stretch {
  check::Finding* finding = nullptr;
  const std::vector<Entry>* wave = nullptr;
  std::span<const Entry> entries;

  unsigned end() const { return entries.back().line; }
};

/// A place for an edit. A wait that is there already is tightened, and anything else is added.
struct Place {
  Edit edit = Edit::wait;
  unsigned line = 0;
  /// Of the race that suggested it.
  CounterId counter{};

  auto operator<=>(const Place&) const = default;
};

/// With no order between two waves, the stretch is that of the later one. It starts where that wave
/// does what the other did.
std::size_t counterpart(const std::vector<Entry>& entries, std::size_t end,
                        const check::Moment& earlier) {
  std::optional<std::size_t> nearest;
  const auto distance = [&](std::size_t i) { return std::abs(entries[i].step - earlier.step); };
  for (std::size_t i = end; i-- > 0;) {
    if (entries[i].line != earlier.line) continue;
    if (nearest && distance(i) > distance(*nearest)) break;
    nearest = i;
  }
  return nearest.value_or(0);
}

std::optional<Stretch> stretch_of(check::Finding& finding, const History& history) {
  constexpr std::size_t kLongest = 1 << 13;
  const auto [earlier, later] = finding.race.occurrences.front();
  const bool ends_in_signal = finding.gap && finding.gap->ends_in_signal;
  const std::optional<std::size_t> own = history.find(ends_in_signal ? earlier : later);
  if (!own) return std::nullopt;
  const std::vector<Entry>& entries = history.waves.at(ends_in_signal ? earlier.wave : later.wave);
  const auto at_step = [&](std::int32_t step) -> std::size_t {
    return std::ranges::lower_bound(entries, step, {}, &Entry::step) - entries.begin();
  };
  const std::size_t end = ends_in_signal ? at_step(finding.gap->until) : *own;
  const std::size_t begin = finding.gap ? history.find(earlier).value_or(at_step(earlier.step))
                                        : counterpart(entries, end, earlier);
  if (begin >= end || end >= entries.size()) return std::nullopt;
  const std::size_t length = std::min(end - begin, kLongest);
  return Stretch{&finding, &entries, std::span(entries).subspan(end + 1 - length, length)};
}

class Placement {
 public:
  Placement(std::vector<Stretch> stretches, const Machine& machine)
      : stretches_(std::move(stretches)), machine_(machine) {
    for (const Stretch& stretch : stretches_) {
      const check::Mend& mend = stretch.finding->mend;
      if (mend.edit == Edit::count) places_[mend.line].insert({Edit::count, mend.line});
      places_[stretch.end()].insert(
          {mend.edit == Edit::count ? Edit::wait : mend.edit, stretch.end(), mend.counter});
    }
    for (std::size_t i = 0; i < stretches_.size(); ++i) offer(i);
  }

  void choose() {
    while (!served_.empty()) {
      const auto best = std::ranges::max_element(served_, {}, [&](const auto& entry) {
        return std::pair(entry.second.size(), preference(entry.first, entry.second));
      });
      const auto [place, chosen] = *best;
      for (const std::size_t i : chosen) move(stretches_[i].finding->mend, place);
      for (auto& [other, stretches] : served_)
        std::erase_if(stretches, [&](std::size_t i) { return chosen.contains(i); });
      std::erase_if(served_, [](const auto& entry) { return entry.second.empty(); });
    }
  }

 private:
  /// One instruction may wait on two counters, so races on both that end this near share a place.
  static constexpr std::ptrdiff_t kNear = 4;

  void offer(std::size_t index) {
    const Stretch& stretch = stretches_[index];
    for (const Entry& entry : stretch.entries) {
      const auto here = places_.find(entry.line);
      if (here == places_.end()) continue;
      for (const Place& place : here->second) {
        if (serves(place, entry, stretch)) served_[place].insert(index);
      }
    }
  }

  bool serves(const Place& place, const Entry& entry, const Stretch& stretch) const {
    const check::Mend& mend = stretch.finding->mend;
    if (mend.edit != Edit::count && mend.edit != Edit::wait) return place.edit == mend.edit;
    if (place.edit == Edit::wait)
      return place.counter == mend.counter || &stretch.entries.back() - &entry <= kNear;
    return place.edit == Edit::count && mend.edit == Edit::count &&
           entry.kind == Entry::Kind::wait &&
           (entry.counter == mend.counter ||
            machine_.counters[entry.counter].implies == mend.counter);
  }

  /// Among places that serve equally many. A wait that is there comes first, and the more so for
  /// each race that names it.
  std::ptrdiff_t preference(const Place& place, const std::set<std::size_t>& served) {
    if (place.edit != Edit::count) return 0;
    if (std::ranges::all_of(
            served, [&](std::size_t i) { return lies_after_loop(stretches_[i], place.line); }))
      return -1;
    return 1 + std::ranges::count(served, place.line,
                                  [&](std::size_t i) { return stretches_[i].finding->mend.line; });
  }

  /// To tighten a loop's wait for the sake of the code after the loop would slow every trip.
  bool lies_after_loop(const Stretch& stretch, unsigned wait) {
    const auto [known, is_new] = after_loop_.try_emplace({&stretch, wait});
    if (!is_new) return known->second;
    const std::span<const Entry> all = *stretch.wave;
    const auto first_end = std::ranges::find(all, stretch.end(), &Entry::line);
    const auto is_wait = [&](const Entry& entry) {
      return entry.line == wait && entry.counter == stretch.finding->mend.counter;
    };
    return known->second = std::count_if(all.begin(), first_end, is_wait) > 1 &&
                           std::none_of(first_end, all.end(), is_wait);
  }

  static void move(check::Mend& mend, const Place& place) {
    mend.edit = place.edit;
    mend.line = place.line;
  }

  std::vector<Stretch> stretches_;
  const Machine& machine_;
  std::map<unsigned, std::set<Place>> places_;
  std::map<Place, std::set<std::size_t>> served_;
  std::map<std::pair<const Stretch*, unsigned>, bool> after_loop_;
};

}  // namespace

void place_mends(std::span<check::Finding* const> findings, const History& history,
                 const Machine& machine) {
  std::vector<Stretch> stretches;
  for (check::Finding* const finding : findings) {
    const Edit edit = finding->mend.edit;
    if (edit != Edit::count && edit != Edit::wait && edit != Edit::barrier && edit != Edit::fence)
      continue;
    if (const std::optional<Stretch> stretch = stretch_of(*finding, history))
      stretches.push_back(*stretch);
  }
  Placement(std::move(stretches), machine).choose();
}

}  // namespace inflight::cause
