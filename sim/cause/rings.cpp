#include "cause/rings.h"

#include <algorithm>
#include <ranges>

namespace inflight::cause {

namespace {

using Touches = std::span<const History::Touch>;

bool overlap(const Footprint& a, const Footprint& b) {
  return a.space == b.space && a.base < b.end() && b.base < a.end() &&
         !shared_bytes(a, b, 1).empty();
}

bool refills_unread_slot(Touches touches, const check::Moment& moment) {
  constexpr std::ptrdiff_t kFarthest = 1 << 14;
  const auto copy = std::ranges::find_if(touches, [&](const History::Touch& touch) {
    return touch.moment == moment && touch.copied_from;
  });
  if (copy == touches.end()) return false;
  // Waves may each copy the same bytes, or neighbouring ones.
  const auto is_relevant = [&](const History::Touch& touch) {
    return (touch.reads || touch.moment.wave == moment.wave) && overlap(touch.bytes, copy->bytes);
  };
  auto before = Touches(touches.begin(), copy) | std::views::reverse | std::views::take(kFarthest);
  const auto previous = std::ranges::find_if(before, is_relevant);
  if (previous == before.end() || !(*previous).copied_from ||
      (*previous).copied_from == copy->copied_from || (*previous).bytes != copy->bytes)
    return false;
  return std::ranges::any_of(Touches(copy + 1, touches.end()), [&](const History::Touch& touch) {
    return touch.reads && is_relevant(touch);
  });
}

}  // namespace

void blame_short_rings(std::span<check::Finding* const> findings, const History& history,
                       std::uint32_t waves_per_workgroup) {
  std::map<check::Moment, bool> refills;
  // With a barrier missing, the check may have run a copy ahead of the reads that precede it.
  if (std::ranges::count(findings, check::Edit::barrier,
                         [](const check::Finding* finding) { return finding->mend.edit; }) > 0)
    return;
  for (check::Finding* const finding : findings) {
    if (finding->spans_workgroups) continue;
    const auto [earlier, later] = finding->race.occurrences.front();
    const auto touches = history.touches.find(earlier.wave / waves_per_workgroup);
    if (touches == history.touches.end()) continue;
    for (const check::Moment& moment : {earlier, later}) {
      if (!refills.contains(moment)) refills[moment] = refills_unread_slot(touches->second, moment);
      if (refills[moment]) finding->mend = {check::Edit::slot, moment.line};
    }
  }
}

}  // namespace inflight::cause
