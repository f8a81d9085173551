#include "check/register_shadow.h"

namespace inflight::check {

void RegisterShadow::expect(const Op& op, const Access& load) {
  const Load part{{load.done.component, load.done.epoch}, load.site, load.step, load.operation};
  for (const RegisterRange range : op.writes) {
    for (unsigned number = range.first; number < range.end(); ++number) {
      Loads& loads = loads_[number];
      const bool is_second = pending_[number] && op.continues;
      loads.count = is_second ? 2 : 1;
      loads.parts[loads.count - 1] = part;
      if (!pending_[number]) ++pending_count_;
      pending_[number] = true;
    }
  }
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
    for (unsigned number = range.first; number < range.end(); ++number) {
      loads_[number] = loads_[source->first];
      if (!pending_[number]) ++pending_count_;
      pending_[number] = true;
    }
  }
}

void RegisterShadow::settle(unsigned first, unsigned end, bool overwrites, const Op& op,
                            const WaveOrder& wave, Judge& judge) {
  Epoch complete_step = -1;  // neighbouring registers mostly wait for one load
  for (unsigned number = first; number < end; ++number) {
    if (!pending_[number]) continue;
    const Epoch step = loads_[number].parts[loads_[number].count - 1].step;
    if (step != complete_step && !is_complete(number, overwrites, op, wave, judge)) continue;
    complete_step = step;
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
