#include "check/order/barrier_order.h"

#include <fmt/core.h>

#include "check/findings/kinds.h"

namespace inflight::check {
namespace {

constexpr std::string_view kBeforeInit = "is not ordered after its initialisation";

}  // namespace

BarrierOrder::BarrierOrder(WorkgroupIndex workgroup, std::uint32_t id, Clock nothing_known,
                           const SparseClock& earlier, const Wording& wording, Findings& findings)
    : id_(id),
      phases_(barrier_component(workgroup, id)),
      earlier_lives_(static_cast<std::uint64_t>(earlier[phases_].epoch)),
      wording_(wording),
      findings_(findings),
      open_{std::move(nothing_known), {}},
      members_(std::size_t{wording.program().launch().waves} * wording.program().launch().cluster) {
  counter_.adopt(state::sized({.id = id}, wording.program().launch()));
}

void BarrierOrder::init(const Barrier& barrier, const WaveOrder& wave, const Site& site) {
  // The accesses to a barrier in memory are checked like any others.
  if (barrier.in_memory) {
    restart(barrier);
    return;
  }
  counter_.adopt(barrier);
  const Event event{wave.now(), &site, wave.index()};
  const Phase& latest = completed_.empty() ? open_ : completed_.back();
  if (!latest.arrivals.empty()) misuse(latest.arrivals.front(), event, kBeforeInit);
  std::erase_if(inits_, [&](const Event& init) { return init.wave == wave.index(); });
  inits_.push_back(event);
}

void BarrierOrder::restart(const Barrier& barrier) {
  earlier_lives_ += counter_.completed();
  counter_.restart(barrier);
  open_.arrivals.clear();
  completed_.clear();
  deadlines_.clear();
  std::ranges::fill(members_, Member{});
}

void BarrierOrder::arrive(const Arrive& arrival, Stamp when, const WaveOrder& wave,
                          const Site& site) {
  const Event event{arrival.releases ? when : open_phase(), &site, wave.index()};
  require_after(inits_, event, wave.clock(), kBeforeInit);
  if (!completed_.empty()) {
    require_after(completed_.back().arrivals, event, wave.clock(),
                  "could be counted in the phase before its own, in place of another");
  }
  if (arrival.count > 0 && counter_.bytes_owed() > 0 && counter_.arrived() >= counter_.members()) {
    misuse(event, open_.arrivals.empty() ? event : open_.arrivals.front(),
           "is one too many: its phase has all its arrivals, and waits only for bytes");
  }
  member(wave).arrived_in = counter_.completed() + 1;
  member(wave).last_arrival = &site;
  arrival.releases ? open_.proves.join(wave.clock()) : open_.proves.follow(wave.clock());
  const std::uint64_t phases = counter_.arrive(arrival);
  if (phases > 0 && counter_.surplus() > 0) {
    misuse(event, open_.arrivals.empty() ? event : open_.arrivals.front(),
           fmt::format("brings its phase {} bytes more than expected, so the phase can end with "
                       "a copy in flight",
                       counter_.surplus()));
  }
  // A deferred arrival also needs its own issue, which may come after its transfer is complete.
  if (arrival.releases && arrival.after) record({wave.now(), &site, wave.index()}, 0);
  record(event, phases);
}

void BarrierOrder::leave(const Barrier& barrier, const WaveOrder& wave, const Site& site) {
  counter_.adopt(barrier);
  // A workgroup is a member of the cluster's barrier, whichever of its waves arrives or waits.
  const std::uint32_t waves = id_ == Barrier::kCluster ? wording_.program().launch().waves : 1;
  const auto party =
      std::span(members_).subspan((wave.index() - wave.index() % waves) % members_.size(), waves);
  const Member& latest = *std::ranges::max_element(party, {}, &Member::arrived_in);
  if (latest.arrived_in > std::ranges::max_element(party, {}, &Member::heard)->heard &&
      latest.arrived_in > phases_known(wave.clock())) {
    misuse({{},
            latest.last_arrival,
            wave.index() - wave.index() % waves + static_cast<WaveIndex>(&latest - party.data())},
           {{}, &site, wave.index()},
           "may still be waiting for its phase when the wave leaves the barrier");
  }
  open_.proves.join(wave.clock());
  record({wave.now(), &site, wave.index()}, counter_.leave());
}

void BarrierOrder::join(const WaveOrder& wave, const Site& site) {
  Member& self = member(wave);
  self.heard = phases_known(wave.clock());
  self.joined = Deadline{{wave.now(), &site, wave.index()}, self.heard + 1};
}

void BarrierOrder::peek(WaveOrder& wave) const {
  if (!completed_.empty()) wave.clock().join(completed_.back().proves);
}

std::optional<std::uint64_t> BarrierOrder::await(const AwaitPhase& await, WaveOrder& wave,
                                                 const Site& site) {
  counter_.adopt(await.barrier);
  Member& self = member(wave);
  std::uint64_t target = await.own_phase ? self.arrived_in : self.heard + 1;
  // The workgroup barrier cannot get ahead of a wave, unless that arrives twice between waits.
  const bool can_overtake = id_ != Barrier::kWorkgroup || self.arrived_in > target;
  // It leaves a bit in the wave, not a count, so one wait hears of all phases that are over.
  if (id_ == Barrier::kWorkgroup && can_overtake)
    target = std::max(target, phases_known(wave.clock()));
  if (await.passing != 0) {
    target = phases_known(wave.clock());
    while (!await.passes(target)) ++target;
  }
  if (target > counter_.completed()) return std::nullopt;

  if (target > 0) wave.clock().join(phase(target).proves);
  self.heard = target;
  if (self.joined) meet(*std::exchange(self.joined, std::nullopt));
  if (can_overtake && await.passing != UINT8_MAX && !await.own_phase) {
    std::uint64_t too_late = target + 1;
    while (await.passes(too_late)) ++too_late;
    meet({{wave.now(), &site, wave.index()}, too_late});
  }
  return target;
}

const BarrierOrder::Phase& BarrierOrder::phase(std::uint64_t number) const {
  const std::uint64_t age =
      std::min<std::uint64_t>(counter_.completed() - number, completed_.size() - 1);
  return completed_[completed_.size() - 1 - age];
}

std::uint64_t BarrierOrder::phases_known(const Clock& clock) const {
  std::uint64_t known = counter_.completed();
  for (auto phase = completed_.rbegin(); phase != completed_.rend(); ++phase, --known) {
    const auto is_known = [&](const Event& arrival) { return clock.follows(arrival.when); };
    if (std::ranges::all_of(phase->arrivals, is_known)) break;
  }
  return known;
}

void BarrierOrder::record(const Event& event, std::uint64_t phases_completed) {
  open_.proves.learn(event.when);
  std::erase_if(open_.arrivals,
                [&](const Event& e) { return e.when.component == event.when.component; });
  open_.arrivals.push_back(event);
  if (phases_completed == 0) return;

  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(phases_completed, kPhasesKept); ++i) {
    if (completed_.size() < kPhasesKept) {
      completed_.push_back(open_);
      continue;
    }
    // The oldest is overwritten, which spares allocating.
    completed_.push_back(std::move(completed_.front() = open_));
    completed_.pop_front();
  }
  open_.arrivals.clear();
  for (const Deadline& deadline : std::exchange(deadlines_, {})) meet(deadline);
}

void BarrierOrder::require_after(const std::vector<Event>& earlier, const Event& arrival,
                                 const Clock& clock, std::string_view problem) {
  for (const Event& other : earlier) {
    const bool in_order =
        other.when.component == arrival.when.component && other.when.component != phases_;
    if (in_order || clock.follows(other.when)) continue;
    misuse(arrival, other, problem);
    return;
  }
}

void BarrierOrder::meet(const Deadline& deadline) {
  if (deadline.phase > counter_.completed()) {
    std::erase_if(deadlines_, [&](const Deadline& older) {
      return older.event.wave == deadline.event.wave && older.phase == deadline.phase;
    });
    deadlines_.push_back(deadline);
    return;
  }
  const Phase& overtaking = phase(deadline.phase);
  if (overtaking.proves.follows(deadline.event.when)) return;
  const unsigned arrival_line = overtaking.arrivals.back().site->line;
  findings_.add(
      kind::kMissedPhase, Severity::error, deadline.event.site->line, arrival_line,
      [&](Finding& finding) {
        finding.message =
            fmt::format("{} can miss its phase of {}, and then hangs or passes on a later one",
                        wording_.wave(deadline.event.wave), wording_.program().barrier_name(id_));
        finding.notes = {{arrival_line, "this arrival can complete a further phase first"}};
      });
}

void BarrierOrder::misuse(const Event& event, const Event& other, std::string_view problem) {
  findings_.add(kind::kBarrierMisuse, Severity::error, event.site->line, other.site->line,
                [&](Finding& finding) {
                  finding.message =
                      fmt::format("this arrival of {} at {} {}", wording_.wave(event.wave),
                                  wording_.program().barrier_name(id_), problem);
                  finding.notes = {{other.site->line, fmt::format("{} in {}", other.site->mnemonic,
                                                                  wording_.wave(other.wave))}};
                });
}

}  // namespace inflight::check
