#include "profile/tracer.h"

#include <algorithm>
#include <utility>

#include "profile/profiler.h"

namespace inflight::profile {

using model::Cause;

void Tracer::add(WaveIndex index, const Op& op) {
  if (index >= waves_.size()) return;
  Wave& wave = waves_[index];
  if (const auto* transfer = std::get_if<Transfer>(&op.action)) {
    const bool reads_global =
        !transfer->source.empty() && transfer->source.space == SpaceId::global;
    wave.weight = transfer->weight;
    wave.is_drawn = transfer->is_copy() || reads_global || transfer->cycles > 0;
  } else if (const auto* commit = std::get_if<Commit>(&op.action)) {
    // A group is drawn from the issue of its last member, which the commit closely follows.
    const std::string& counter = machine_.counters[commit->counter].name;
    const Timeline::Span group = std::exchange(wave.levels[counter].open_group, {});
    if (group.end > 0) raise(counter, group, 1);
  }
}

void Tracer::on(const model::Stall& stall) {
  if (stall.wave >= waves_.size()) return;
  const std::string cause = cause_name(machine_, stall.cause, stall.row);
  tell(Timeline::Stall{{stall.wave, stall.begin, stall.end},
                       stall.site->line,
                       cause,
                       is_blocking(stall.cause) || stall.cause == Cause::drain,
                       awaited_by(stall)});
}

void Tracer::on(const model::Flight& flight) {
  if (flight.wave >= waves_.size()) return;
  count(flight);
  if (waves_[flight.wave].is_drawn) draw(flight);
}

void Tracer::on(const model::WaveSpan& span) {
  if (span.wave >= waves_.size()) return;
  for (const auto& level : waves_[span.wave].levels) lower(span.wave, level.first, span.end);
  for (Timeline* const timeline : timelines_) timeline->add_wave({span.wave, span.begin, span.end});
}

void Tracer::count(const model::Flight& flight) {
  Wave& wave = waves_[flight.wave];
  const Timeline::Span span{flight.wave, flight.begin, flight.end};
  const std::optional<CounterId> id = machine_.counter_of(flight.operation);
  if (!id) {
    const EngineId engine = machine_.operations[flight.operation].engine;
    if (wave.is_drawn) raise(machine_.engines[engine].name, span, 1);
  } else if (const Machine::Counter& counter = machine_.counters[*id]; counter.counts_groups) {
    Timeline::Span& group = wave.levels[counter.name].open_group;
    group = {span.wave, span.begin, std::max(group.end, span.end)};
  } else {
    raise(counter.name, span, wave.weight);
  }
}

void Tracer::draw(const model::Flight& flight) {
  std::vector<Cycle>& ends = waves_[flight.wave].lane_ends;
  const auto free = std::ranges::find_if(ends, [&](Cycle end) { return end < flight.begin; });
  const auto lane = static_cast<unsigned>(free - ends.begin());
  (lane == ends.size() ? ends.emplace_back() : ends[lane]) = flight.end;
  const Timeline::Flight drawn{{flight.wave, flight.begin, flight.end},
                               flight.site->line,
                               lane,
                               flight.bytes,
                               flight.site->mnemonic};
  tell(drawn);

  constexpr std::size_t kMaxRecent = 1024;
  auto& recent = recent_[{flight.wave / waves_per_workgroup_, flight.site}];
  recent.emplace(flight.end, drawn);
  if (recent.size() > kMaxRecent) recent.erase(recent.begin());
}

void Tracer::raise(std::string_view counter, const Timeline::Span& span, std::uint32_t weight) {
  lower(span.wave, counter, span.begin);
  Level& level = waves_[span.wave].levels[counter];
  level.falls[span.end] += weight;
  tell(Timeline::Count{span.wave, counter, span.begin, level.value += weight});
}

void Tracer::lower(WaveIndex wave, std::string_view counter, Cycle until) {
  Level& level = waves_[wave].levels[counter];
  for (auto fall = level.falls.begin(); fall != level.falls.end() && fall->first <= until;
       fall = level.falls.erase(fall)) {
    tell(Timeline::Count{wave, counter, fall->first, level.value -= fall->second});
  }
}

const Timeline::Flight* Tracer::awaited_by(const model::Stall& stall) const {
  const auto recent = recent_.find({stall.wave / waves_per_workgroup_, stall.awaited});
  if (recent == recent_.end()) return nullptr;
  const bool may_be_anothers = stall.cause == Cause::barrier || stall.cause == Cause::semaphore;
  for (auto landed = std::make_reverse_iterator(recent->second.upper_bound(stall.end));
       landed != recent->second.rend() && landed->first > stall.begin; ++landed) {
    if (may_be_anothers || landed->second.wave == stall.wave) return &landed->second;
  }
  return nullptr;
}

}  // namespace inflight::profile
