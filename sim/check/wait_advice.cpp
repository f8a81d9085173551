#include "check/wait_advice.h"

#include <algorithm>

namespace inflight::check {

void WaitAdvice::ran(const Site& site, const Wait& wait) {
  const std::size_t index = slot(site.id, wait.counter);
  if (index >= waits_.size()) waits_.resize(index + 1);
  if (waits_[index].line != 0) return;
  waits_[index] = {site.line, wait.counter, wait.count, std::nullopt};
  // What such a counter guards is not checked, so nothing says that the wait could be looser.
  if (machine_.counters[wait.counter].hold) waits_[index].loosest = wait.count;
}

void WaitAdvice::restrict(const Knowledge& known, Stamp done, OperationId operation) {
  const Need need = need_of(known, done, operation);
  waits_[need.wait].value = known.wait_count;
  waits_[need.wait].loosest = need.loosest;
}

std::vector<WaitUse> WaitAdvice::waits() const {
  std::vector<WaitUse> ran = waits_;
  std::erase_if(ran, [](const WaitUse& wait) { return wait.line == 0; });
  std::ranges::stable_sort(ran, {}, &WaitUse::line);
  return ran;
}

}  // namespace inflight::check
