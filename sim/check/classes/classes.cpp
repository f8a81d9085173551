#include "check/classes/classes.h"

#include <algorithm>
#include <map>

#include "tape/op_store.h"

namespace inflight::check {

bool Classes::may_serve(const Launch& launch, const Options& options) {
  const bool wants_each =
      options.shuffle != 0 || options.repeats || !options.only.empty() || options.on_op;
  const bool has_peers = launch.devices > 1 || launch.cluster > 1 || launch.peers_share_scratchpads;
  return !wants_each && !has_peers && launch.workgroups >= options.fewest_for_classes;
}

Classes::Classes(const Launch& launch, Execution& execution)
    : launch_(launch), execution_(execution), sides_(launch.waves) {
  constexpr std::uint32_t kLargestCohort = 8192;
  for (WorkgroupIndex index = 0; index < launch.workgroups; ++index) {
    if (index % kLargestCohort == 0) waiting_.emplace_back();
    waiting_.back().push_back(index);
  }
}

/// Followers that part late have cost work and spared none.
bool Classes::pays() const { return spent_ <= spared_ + usual_ * launch_.workgroups / 2; }

std::optional<WorkgroupIndex> Classes::next_leader() {
  if (waiting_.empty()) return std::nullopt;
  followers_ = std::move(waiting_.front());
  waiting_.pop_front();
  // Where loops differ in length, the longest is at one end. Behind that leader the others part
  // trip by trip, each with its own class; behind the shortest they would all part at once.
  const auto leader = leaders_++ % 2 == 0 ? followers_.begin() : followers_.end() - 1;
  leader_ = *leader;
  followers_.erase(leader);
  cohort_ = !followers_.empty() && pays() ? execution_.gather(leader_, followers_) : nullptr;
  have_failed_ |= !cohort_ && !followers_.empty() && spared_ == 0;
  if (!cohort_) {
    for (const WorkgroupIndex other : std::exchange(followers_, {})) waiting_.push_back({other});
  }
  return leader_;
}

void Classes::add(std::uint32_t wave, const Site& site, const Transfer& transfer) {
  constexpr std::size_t kMostBytes = 256 << 20;
  tape::for_each_global_side(site, transfer, [&](const Footprint& bytes, std::uint32_t key) {
    const Side& side =
        sides_[wave].emplace_back(Side{bytes, cohort_ ? cohort_->shifts_of(wave, bytes) : nullptr,
                                       key, &bytes == &transfer.destination});
    side_bytes_ +=
        sizeof side + (side.shifts ? side.shifts->distances.size() * sizeof(Address) : 0);
    have_failed_ |= bytes.unknown != 0 || transfer.atomicity != Transfer::Atomicity::plain ||
                    side_bytes_ > kMostBytes;
  });
}

std::uint32_t Classes::conclude(std::uint64_t instructions,
                                const std::set<std::uint64_t>& written_regions, tape::Tape* tape) {
  std::vector<std::size_t> members;
  for (std::size_t follower = 0; follower < followers_.size(); ++follower) {
    if (cohort_->partings()[follower] == 0) members.push_back(follower);
  }
  for (const std::uint64_t region : written_regions) claim(region, members);
  have_failed_ = have_failed() || territories_.is_full();
  for (const std::size_t follower : members) {
    if (tape != nullptr && tape->is_whole() && !have_failed_) record(*tape, follower);
  }
  accounted_ += static_cast<std::uint32_t>(members.size());
  usual_ = std::max(usual_, instructions);
  spared_ += instructions * members.size();
  if (cohort_) {
    spent_ += cohort_->work() + instructions;
    queue_those_parted();
  }
  for (std::vector<Side>& sides : sides_) sides.clear();
  side_bytes_ = 0;
  cohort_.reset();
  return static_cast<std::uint32_t>(members.size()) + 1;
}

void Classes::claim(std::uint64_t region, const std::vector<std::size_t>& members) {
  std::vector<const Side*> within;
  std::array<std::vector<ByteRange>, 2> runs;  // read, and written
  for (const std::vector<Side>& sides : sides_) {
    for (const Side& side : sides) {
      if (region_of(side.bytes.base) != region && region_of(side.bytes.end() - 1) != region)
        continue;
      within.push_back(&side);
      for (const ByteRange& run : side.bytes.shape->runs)
        runs[side.writes ? 1 : 0].push_back(
            {side.bytes.base + run.begin, side.bytes.base + run.end});
    }
  }
  if (within.empty()) return;
  const Side& first = *within.front();
  for (const Side* const side : within) {
    have_failed_ |= std::ranges::any_of(members, [&](std::size_t member) {
      return side->distance(member) != first.distance(member);
    });
  }
  for (const bool writes : {false, true}) {
    const Footprint bytes = shapes_.footprint(SpaceId::global, runs[writes ? 1 : 0]);
    if (bytes.empty()) continue;
    territories_.add(leader_, bytes, writes);
    for (const std::size_t member : members)
      territories_.add(followers_[member], {bytes.shape, bytes.base + first.distance(member)},
                       writes);
  }
}

void Classes::record(tape::Tape& tape, std::size_t follower) const {
  for (std::uint32_t wave = 0; wave < launch_.waves; ++wave) {
    tape::Tape::Track& track = tape.add_track(followers_[follower] * launch_.waves + wave);
    track.passages = tape.track(leader_ * launch_.waves + wave).passages;
    tape.spend(track.passages.size() * sizeof(tape::Surprise));
    tape::SeriesWriter addresses(track.addresses);
    for (const Side& side : sides_[wave])
      addresses.write(side.key, side.bytes.base + side.distance(follower));
    tape.spend(track.addresses.size() * sizeof(tape::Surprise));
    tape.count_global_accesses(sides_[wave].size());
  }
}

void Classes::queue_those_parted() {
  std::map<std::uint32_t, std::vector<WorkgroupIndex>> by_parting;
  for (std::size_t follower = 0; follower < followers_.size(); ++follower) {
    if (const std::uint32_t parting = cohort_->partings()[follower]; parting != 0)
      by_parting[parting].push_back(followers_[follower]);
  }
  for (auto& [parting, together] : by_parting) waiting_.push_back(std::move(together));
}

}  // namespace inflight::check
