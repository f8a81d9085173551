#include "check/advice/gaps.h"

#include "check/order/wave_order.h"

namespace inflight::check {

std::vector<GapSite> locate_gaps(const Program& program, const Machine& machine, Options options,
                                 const Result& result) {
  struct Watch {
    Epoch step = 0;
    std::map<unsigned, std::pair<Epoch, Epoch>> runs;  // by line, the first step and the last
    std::vector<std::pair<Gap, std::size_t>> gaps;     // each with the index of its site
  };
  std::vector<GapSite> sites;
  std::map<WaveIndex, Watch> watches;
  for (const Finding& finding : result.findings) {
    if (finding.severity != Severity::error || !finding.gap) continue;
    watches[finding.gap->wave].gaps.emplace_back(*finding.gap, sites.size());
    sites.push_back({finding.gap->counter, finding.notes.front().line, 0, finding.line});
  }
  if (sites.empty()) return sites;

  options.on_op = [&](WaveIndex wave, const Op& op) {
    const auto watch = watches.find(wave);
    if (watch == watches.end()) return;
    const Epoch step = watch->second.step += is_step(op) ? 1 : 0;
    watch->second.runs.try_emplace(op.site->line, step, step).first->second.second = step;
    if (!is_step(op)) return;
    const auto* wait = std::get_if<Wait>(&op.action);
    for (const auto& [gap, index] : watch->second.gaps) {
      if (step <= gap.after || step > gap.until) continue;
      if (wait != nullptr && (wait->counter == gap.counter ||
                              machine.counters[wait->counter].implies == gap.counter)) {
        sites[index].counter = wait->counter;
        sites[index].last_wait = op.site->line;
      }
      if (gap.ends_in_signal) sites[index].end = op.site->line;
    }
  };
  check(program, machine, options);
  for (auto& [wave, watch] : watches) {
    for (const auto& [gap, index] : watch.gaps) {
      const auto [first, last] = watch.runs[sites[index].last_wait];
      // One instruction may be a few steps, each for a counter.
      sites[index].follows_loop = last - first > static_cast<Epoch>(machine.counters.size()) &&
                                  watch.runs[sites[index].end].first >= last;
    }
  }
  return sites;
}

}  // namespace inflight::check
