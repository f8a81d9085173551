#include "frontend/simt/polls.h"

#include <algorithm>
#include <numeric>

namespace inflight::simt {
namespace {

/// Ordinary loads in a loop with no stores look like polls at first sight.
constexpr unsigned kMaxFailedProbes = 4;
constexpr unsigned kLongestTrip = 256;

/// `hints` are values near which the answer of `exits` may change. Nothing if it never does.
std::optional<PollTarget> find_poll_target(const std::function<bool(std::int64_t)>& exits,
                                           std::vector<std::int64_t> hints) {
  // Far from the ends of the range, where a test that subtracts would wrap round.
  constexpr std::int64_t kLarge = 1 << 30;
  hints.insert(hints.end(), {0, kLarge});
  std::set<std::int64_t> samples;
  for (const std::int64_t hint : hints) {
    if (hint >= -kLarge && hint <= kLarge) samples.insert({hint - 1, hint, hint + 1});
  }

  // Each edge is the first value after a change of answer.
  std::vector<std::int64_t> edges;
  const bool exits_at_first = exits(*samples.begin());
  std::int64_t below = *samples.begin();
  for (const std::int64_t sample : samples) {
    const bool before = exits_at_first == (edges.size() % 2 == 0);
    if (exits(sample) != before) {
      std::int64_t above = sample;
      while (above - below > 1) {
        const std::int64_t middle = std::midpoint(below, above);
        (exits(middle) == before ? below : above) = middle;
      }
      edges.push_back(above);
    }
    below = sample;
  }

  if (edges.empty()) return std::nullopt;
  const std::int64_t spins = exits_at_first ? edges[0] : edges[0] - 1;
  if (edges.size() == 2)
    return PollTarget{{.least = edges[0], .most = edges[1] - 1, .outside = exits_at_first}, spins};
  if (edges.size() == 1 && exits_at_first)
    return PollTarget{{.least = AwaitValue::kLowest, .most = edges[0] - 1}, spins};
  // One threshold, or a test of some bits: the least value that exits, from 0 up if there is one.
  std::size_t rising = exits_at_first ? 1 : 0;
  while (edges[rising] <= 0 && rising + 2 < edges.size()) rising += 2;
  return PollTarget{{.least = edges[rising]}, edges[rising] - 1};
}

}  // namespace

std::optional<PollProbe> PollProbe::of(Wave& wave) {
  const auto [failures, is_new] = wave.launch().failed_probes.try_emplace(wave.site().id);
  if (is_new && !wave.place().graph.may_poll(wave.place().node))
    failures->second = kMaxFailedProbes;
  if (failures->second >= kMaxFailedProbes) return std::nullopt;
  const LaneAccess access = wave.access();
  if (access.active == 0 || access.unknown != 0 || access.size > kWidestFlag) return std::nullopt;
  return PollProbe(wave, access);
}

bool PollProbe::rereads(const LaneAccess& again) const {
  bool same = again.size == access_.size && again.unknown == 0 && again.active != 0 &&
              (again.active & ~access_.active) == 0;
  for_each_lane(again.active, [&](unsigned lane) {
    same = same && again.address[lane] == access_.address[lane];
  });
  return same;
}

bool PollProbe::chases() const {
  return std::ranges::any_of(next_addresses_, [&](const auto& next) {
    return rereaders_.contains(next.first) && next.second.size() > 1;
  });
}

bool PollProbe::exits(std::int64_t value, LaneMask odd_lanes, std::int64_t odd_value) try {
  const std::unique_ptr<Wave> copy = wave_.rehearsal();
  std::set<const Site*> loads;
  const auto serve = [&] {
    copy->receive(copy->lanes(), Scalar::of(value));
    if (odd_lanes != 0) copy->receive(copy->lanes() & odd_lanes, Scalar::of(odd_value));
    rereaders_.insert(&copy->site());
    return loads.insert(&copy->site()).second;
  };
  serve();
  for (unsigned step = 0; step < kLongestTrip; ++step) {
    const std::optional<Role> role = copy->fetch();
    if (role == Role::quiet) {
      if (wants_hints_) copy->list_operands(first_lane(access_.active), hints_);
      copy->execute();
      continue;
    }
    if (role != Role::load) break;
    if (const LaneAccess next = copy->access(); !rereads(next)) {
      if (next.active != 0 && next.unknown == 0)
        next_addresses_[&copy->site()].insert(next.address[first_lane(next.active)]);
      break;
    }
    if (serve()) continue;
    loop_load_ = &copy->site();
    invalidated_scope_ = copy->invalidated_scope();
    return false;
  }
  return true;
} catch (const GiveUp&) {
  return true;
}

bool PollProbe::only_spins(std::int64_t spins) const try {
  const std::unique_ptr<Wave> copy = wave_.rehearsal();
  std::vector<std::vector<std::int64_t>> trips(1);
  for (std::optional<Role> role = Role::load; trips.size() < 5; role = copy->fetch()) {
    if (!role || role > Role::load || trips.back().size() > 8 * kLongestTrip) return false;
    if (role == Role::load) {
      copy->receive(copy->lanes(), Scalar::of(spins));
      if (&copy->site() == loop_load_) trips.emplace_back();
    } else {
      copy->list_operands(first_lane(access_.active), trips.back());
      copy->execute();
    }
    trips.back().push_back(copy->site().id);
  }
  return trips[2] == trips[3];
} catch (const GiveUp&) {
  return false;
}

std::optional<PollTarget> PollProbe::target() {
  wants_hints_ = true;
  exits(0);
  wants_hints_ = false;
  auto target = find_poll_target([&](std::int64_t value) { return exits(value); }, hints_);
  if (chases()) target.reset();
  if (target && !access_.is_uniform()) {
    for_each_address(access_, [&](Address /*address*/, LaneMask lanes) {
      if (target && exits(target->await.goal(), lanes, target->spins)) target.reset();
    });
  }
  unsigned& failures = wave_.launch().failed_probes[wave_.site().id];
  failures = target ? 0 : failures + 1;
  return target;
}

Wave::Observer PollProbe::finisher(LaneMask lanes, std::int64_t spins) {
  const bool is_peeled = lanes == access_.active && !exits(spins) && loop_load_ != &wave_.site();
  if (!is_peeled) return wave_.receiver(lanes);
  return [&wave = wave_, loop_load = loop_load_, lanes, spins](std::int64_t value) {
    wave.peeled_poll = {loop_load, spins, value};
    wave.receive(lanes, Scalar::of(spins));
  };
}

bool continue_peeled_poll(Wave& wave, OperationId operation) {
  if (!wave.peeled_poll) return false;
  const Wave::PeeledPoll poll = *wave.peeled_poll;
  const bool is_last = &wave.site() == poll.loop_load;
  if (is_last) wave.peeled_poll.reset();
  wave.receive(wave.lanes(), Scalar::of(is_last ? poll.final_value : poll.spinning_value));
  wave.emit(Transfer{.operation = operation});
  return true;
}

}  // namespace inflight::simt
