#include "check/register_shadow.h"

#include <climits>

namespace inflight::check {

void RegisterShadow::expect(const Op& op, const Access& load) {
  const Load part{{load.done.component, load.done.epoch}, load.site, load.step, load.operation};
  // In locals, since a store to a char could be to any of them.
  const bool continues = op.continues;
  unsigned newly_pending = 0;
  if (pending_count_ == 0) lowest_pending_ = UINT_MAX;
  for (const RegisterRange range : op.writes) {
    lowest_pending_ = std::min<unsigned>(lowest_pending_, range.first);
    char* pending = pending_.data() + range.first;
    for (Loads& loads : std::span(loads_).subspan(range.first, range.count)) {
      const bool was_pending = std::exchange(*pending++, 1) != 0;
      loads.count = was_pending && continues ? 2 : 1;
      loads.parts[loads.count - 1] = part;
      newly_pending += was_pending ? 0 : 1;
    }
  }
  pending_count_ += newly_pending;
}

void RegisterShadow::forget(RegisterRange range) {
  for (unsigned number = range.first; number < range.end(); ++number) {
    if (pending_[number]) --pending_count_;
    pending_[number] = false;
  }
}

void RegisterShadow::rename(const Op& op, const WaveOrder& wave, Judge& judge) {
  if (pending_count_ == 0) return;
  const auto source = std::ranges::find_if(
      op.reads, [&](RegisterRange range) { return range.count > 0 && pending_[range.first]; });
  for (const RegisterRange range : op.writes) {
    if (source == op.reads.end()) {
      use(range, true, op, wave, judge);
      continue;
    }
    lowest_pending_ = std::min<unsigned>(lowest_pending_, range.first);
    for (unsigned number = range.first; number < range.end(); ++number) {
      loads_[number] = loads_[source->first];
      if (!pending_[number]) ++pending_count_;
      pending_[number] = true;
    }
  }
}

void RegisterShadow::settle(unsigned first, unsigned end, bool overwrites, const Op& op,
                            const WaveOrder& wave, Judge& judge) {
  Epoch judged_step = -1;  // neighbouring registers mostly wait for one load
  bool complete = false;
  for (unsigned number = first; number < end; ++number) {
    if (!pending_[number]) continue;
    const Epoch step = loads_[number].parts[loads_[number].count - 1].step;
    if (step != judged_step) complete = is_complete(number, overwrites, op, wave, judge);
    judged_step = step;
    if (!complete) continue;
    // Later uses know at least as much as this one, so they have nothing to add.
    pending_[number] = false;
    --pending_count_;
  }
}

bool RegisterShadow::is_complete(unsigned number, bool overwrites, const Op& op,
                                 const WaveOrder& wave, Judge& judge) const {
  bool complete = true;
  for (const Load& load : std::span(loads_[number].parts).first(loads_[number].count)) {
    const Access access{.done = load.done,
                        .site = load.site,
                        .wave = wave.index(),
                        .step = load.step,
                        .operation = load.operation};
    complete &= judge.registers(access, op, number, overwrites, wave);
  }
  return complete;
}

}  // namespace inflight::check
