#include "cause/history.h"

#include <algorithm>

#include "check/order/wave_order.h"

namespace inflight::cause {

namespace {

History::Entry entry_for(const Op& op, std::int32_t step, const Machine& machine) {
  using Kind = History::Entry::Kind;
  if (const auto* const wait = std::get_if<Wait>(&op.action))
    return {op.site->line, step, Kind::wait, wait->counter, wait->count};
  const auto* const transfer = std::get_if<Transfer>(&op.action);
  const auto counter = transfer != nullptr && !transfer->extends
                           ? machine.counter_of(transfer->operation)
                           : std::nullopt;
  if (!counter) return {op.site->line, step};
  return {op.site->line, step, transfer->is_copy() ? Kind::copy : Kind::transfer, *counter,
          transfer->weight};
}

void add_touches(std::vector<History::Touch>& touches, const check::Moment& moment,
                 const Transfer& transfer) {
  const auto is_own = [](const Footprint& bytes) {
    return !bytes.empty() && bytes.space != SpaceId::global && bytes.unknown == 0 && !bytes.peer;
  };
  if (is_own(transfer.source)) touches.push_back({moment, transfer.source, true});
  if (!is_own(transfer.destination)) return;
  const bool fetches = transfer.is_copy() && transfer.source.space == SpaceId::global;
  touches.push_back({moment, transfer.destination, false,
                     fetches ? std::optional(transfer.source.base) : std::nullopt});
}

}  // namespace

std::optional<std::size_t> History::find(const check::Moment& moment) const {
  const auto wave = waves.find(moment.wave);
  if (wave == waves.end()) return std::nullopt;
  const std::vector<Entry>& entries = wave->second;
  for (auto entry = std::ranges::lower_bound(entries, moment.step, {}, &Entry::step);
       entry != entries.end(); ++entry) {
    if (entry->line == moment.line) return entry - entries.begin();
    if (entry->step > moment.step) break;
  }
  return std::nullopt;
}

check::Options narrowed(const replay::Outcome& outcome, check::Options options,
                        const std::set<WorkgroupIndex>& workgroups) {
  options.tape = nullptr;
  options.on_progress = nullptr;
  if (!outcome.result.doubts.examples.empty()) options.only = workgroups;
  return options;
}

History record_history(const replay::Outcome& outcome, const check::Options& options,
                       const std::set<WorkgroupIndex>& workgroups) {
  constexpr std::size_t kMostEntries = 1 << 22;
  const std::uint32_t waves = outcome.program->launch().waves;
  History history;
  std::size_t entries = 0;
  check::Options recording = narrowed(outcome, options, workgroups);
  recording.on_op = [&](WaveIndex wave, const Op& op) {
    if (!workgroups.contains(wave / waves) || ++entries > kMostEntries) return;
    std::vector<History::Entry>& own = history.waves[wave];
    const std::int32_t step = (own.empty() ? 0 : own.back().step) + (check::is_step(op) ? 1 : 0);
    own.push_back(entry_for(op, step, *outcome.machine));
    if (const auto* const transfer = std::get_if<Transfer>(&op.action))
      add_touches(history.touches[wave / waves], {wave, step, op.site->line}, *transfer);
  };
  for (const check::Finding& finding :
       check::check(*outcome.program, *outcome.machine, recording).findings)
    history.found.insert(finding.line_pair());
  return history;
}

}  // namespace inflight::cause
