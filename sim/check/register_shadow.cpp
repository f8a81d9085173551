#include "check/register_shadow.h"

namespace inflight::check {

void RegisterShadow::expect(const Op& op, const Access& load) {
  for (const RegisterRange range : op.writes) {
    for (unsigned number = range.first; number < range.end(); ++number) {
      Loads& loads = loads_[number];
      const bool is_second = pending_[number] && op.continues;
      loads.count = is_second ? 2 : 1;
      loads.parts[loads.count - 1] = {load.done, load.site, load.step, load.operation};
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

void RegisterShadow::settle(unsigned number, bool overwrites, const Op& op, const WaveOrder& wave,
                            Judge& judge) {
  bool complete = true;
  for (const Load& load : std::span(loads_[number].parts).first(loads_[number].count)) {
    const Access access{.done = load.done,
                        .site = load.site,
                        .wave = wave.index(),
                        .step = load.step,
                        .operation = load.operation};
    complete &= judge.registers(access, op, number, overwrites, wave);
  }
  // Later uses know at least as much as this one, so they have nothing to add.
  if (complete) forget({static_cast<std::uint16_t>(number), 1});
}

}  // namespace inflight::check
