#include "check/advice/wait_advice.h"

#include <algorithm>

namespace inflight::check {

void WaitUse::merge(const WaitUse& other) {
  const std::uint32_t most = std::max(highest, other.highest);
  const bool needs_all = (other.loosest && !other.weaker) || (loosest && !weaker);
  if (other.slack() < slack()) *this = other;
  if (needs_all) weaker.reset();
  highest = most;
}

void WaitAdvice::ran(const Site& site, const Wait& wait, bool is_checked) {
  if (const auto implied = machine_.counters[wait.counter].implies)
    ran(site, {*implied, wait.count}, is_checked);
  const std::size_t index = slot(site.id, wait.counter);
  if (index >= waits_.size()) waits_.resize(slot(site.id + 1, {}));
  WaitUse& use = waits_[index];
  if (use.line != 0) {
    use.highest = std::max(use.highest, wait.count);
    return;
  }
  use = {site.line, wait.counter, wait.count, wait.count};
  if (!is_checked) use.loosest = wait.count;
}

void WaitAdvice::restrict(const Need& need, Guard guard) {
  WaitUse& use = waits_[slot(need.site, need.counter)];
  use.value = need.value;
  use.loosest = need.loosest;
  use.guard = std::move(guard);
}

std::vector<WaitUse> WaitAdvice::waits() const {
  std::vector<WaitUse> ran = waits_;
  for (std::size_t i = 0; i < ran.size(); ++i) {
    const std::optional<CounterId> implied = machine_.counters[ran[i].counter].implies;
    if (ran[i].line == 0 || !implied) continue;
    const WaitUse part = std::exchange(ran[slot(i / machine_.counters.size(), *implied)], {});
    if (part.slack() >= ran[i].slack()) continue;
    ran[i] = {part.line,
              ran[i].counter,
              part.value,
              part.highest,
              part.loosest,
              part.guard,
              ran[i].loosest ? std::nullopt : implied};
  }
  std::erase_if(ran, [](const WaitUse& wait) { return wait.line == 0; });
  std::ranges::stable_sort(ran, {}, &WaitUse::line);
  return ran;
}

}  // namespace inflight::check
