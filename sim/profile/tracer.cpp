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
    if (const auto group = std::exchange(wave.levels[counter].open_group, {})) raise(*group, 1);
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

void Tracer::on_issue(const model::Flight& flight) {
  if (flight.wave >= waves_.size()) return;
  Wave& wave = waves_[flight.wave];
  Issued& issued = wave.issued[flight.number] = {count(flight)};
  if (!wave.is_drawn) return;
  std::vector<Cycle>& ends = wave.lane_ends;
  const auto free = std::ranges::find_if(ends, [&](Cycle end) { return end < flight.begin; });
  issued.lane = static_cast<unsigned>(free - ends.begin());
  (free == ends.end() ? ends.emplace_back() : *free) = UINT64_MAX;
}

void Tracer::on(const model::Flight& flight) {
  if (flight.wave >= waves_.size()) return;
  const Issued issued = waves_[flight.wave].issued.extract(flight.number).mapped();
  if (Counted* const counted = issued.counted.get()) {
    counted->span.end = std::max(counted->span.end, flight.end);
    --counted->in_flight;
    plan_fall(*counted);
  }
  if (issued.lane) draw(flight, *issued.lane);
}

void Tracer::on(const model::WaveSpan& span) {
  if (span.wave >= waves_.size()) return;
  for (const auto& level : waves_[span.wave].levels) lower(span.wave, level.first, span.end);
  for (Timeline* const timeline : timelines_) timeline->add_wave({span.wave, span.begin, span.end});
}

std::shared_ptr<Tracer::Counted> Tracer::count(const model::Flight& flight) {
  Wave& wave = waves_[flight.wave];
  const std::optional<CounterId> id = machine_.counter_of(flight.operation);
  if (!id && !wave.is_drawn) return nullptr;
  const std::string& name =
      id ? machine_.counters[*id].name
         : machine_.engines[machine_.operations[flight.operation].engine].name;
  auto counted = std::make_shared<Counted>(Counted{name, {flight.wave, flight.begin}, 0, 1});
  if (!id || !machine_.counters[*id].counts_groups) {
    raise(*counted, id ? wave.weight : 1);
    return counted;
  }
  std::shared_ptr<Counted>& group = wave.levels[name].open_group;
  if (!group) return group = counted;
  group->span.begin = flight.begin;
  ++group->in_flight;
  return group;
}

void Tracer::draw(const model::Flight& flight, unsigned lane) {
  waves_[flight.wave].lane_ends[lane] = flight.end;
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

void Tracer::raise(Counted& counted, std::uint32_t weight) {
  const Timeline::Span& span = counted.span;
  lower(span.wave, counted.counter, span.begin);
  Level& level = waves_[span.wave].levels[counted.counter];
  level.changed = span.begin;
  counted.weight = weight;
  tell(Timeline::Count{span.wave, counted.counter, span.begin, level.value += weight});
  plan_fall(counted);
}

void Tracer::plan_fall(const Counted& counted) {
  if (counted.weight == 0 || counted.in_flight > 0) return;
  Level& level = waves_[counted.span.wave].levels[counted.counter];
  level.falls[std::max(counted.span.end, level.changed)] += counted.weight;
}

void Tracer::lower(WaveIndex wave, std::string_view counter, Cycle until) {
  Level& level = waves_[wave].levels[counter];
  for (auto fall = level.falls.begin(); fall != level.falls.end() && fall->first <= until;
       fall = level.falls.erase(fall)) {
    tell(Timeline::Count{wave, counter, fall->first, level.value -= fall->second});
  }
}

const Timeline::Flight* Tracer::awaited_by(const model::Stall& stall) const {
  const auto recent = recent_.find({stall.wave / waves_per_workgroup_, stall.awaited.site});
  if (recent == recent_.end()) return nullptr;
  const bool may_be_anothers = stall.cause == Cause::barrier || stall.cause == Cause::semaphore;
  for (auto landed = std::make_reverse_iterator(recent->second.upper_bound(stall.end));
       landed != recent->second.rend() && landed->first > stall.begin; ++landed) {
    if (may_be_anothers || landed->second.wave == stall.wave) return &landed->second;
  }
  return nullptr;
}

}  // namespace inflight::profile
