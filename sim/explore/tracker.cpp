#include "explore/tracker.h"

#include "state/phase_counter.h"

namespace inflight::explore {

Tracker::Tracker(Search& search, WaveIndex wave)
    : search_(search), chooser_(search, wave), wave_(wave) {}

void Tracker::step(unsigned line) {
  line_ = line;
  search_.spend(1);
  if (search_.is_spent()) throw GiveUp{std::string(kBudgetSpent)};
}

void Tracker::add(const Op& op) {
  chooser_.trail().add(chooser_.number(), op);
  const auto* const stop = std::get_if<GiveUp>(&op.action);
  if (stop == nullptr) return;
  search_.path().lacked |= stop->unknown;
  if (stop->aborts) search_.path().aborts.insert(op.site->line);
}

std::uint64_t Tracker::decide(std::span<const Term> lanes, std::uint64_t candidates,
                              std::optional<bool> stays_if, std::uint32_t part) {
  return chooser_.decide_lanes({line_, stays_if, part * kPartsOfFork}, lanes, candidates);
}

std::optional<std::vector<std::uint64_t>> Tracker::pin(std::span<const Term> row,
                                                       std::uint32_t part) {
  for (const Term term : row) use(term, "an address");
  return chooser_.pin({line_, std::nullopt, (part + 1) * kPartsOfFork + UINT16_MAX + 1}, row);
}

Term Tracker::read(Term term) {
  if (term.unwritten() != Term::kNotYetRead) return term;
  std::vector<unsigned>& reads = search_.path().unwritten_reads;
  const auto place = static_cast<unsigned>(std::ranges::find(reads, line_) - reads.begin());
  // Once the marks run out, the last stands for all later reads.
  if (place == reads.size() && reads.size() + 1 < Term::kNotYetRead) reads.push_back(line_);
  return term.with_unwritten(std::min<unsigned>(place + 1, reads.size()));
}

void Tracker::use(Term term, std::string_view what) {
  if (term.unwritten() == 0) return;
  Path& path = search_.path();
  const unsigned mark = read(term).unwritten();
  path.unwritten_uses.try_emplace(path.unwritten_reads[mark - 1], what, line_);
}

TermMemory& Tracker::memory(SpaceId space, std::optional<WorkgroupIndex> peer) {
  const Launch& launch = search_.path().launch;
  if (space == SpaceId::global) return search_.path().global;
  const WorkgroupIndex owner = peer.value_or(wave_ / launch.waves);
  const Term origin = Term::opaque(mix(owner, index_of(space)))
                          .with_unwritten(launch.starts_unwritten ? Term::kNotYetRead : 0);
  return search_.workgroup(owner).scratchpads.try_emplace(space, terms(), origin).first->second;
}

Term Tracker::digest(const Footprint& bytes) {
  if (bytes.empty()) return kFalse;
  if (bytes.unknown != 0) return fresh();
  TileDigest tile;
  memory(bytes.space, bytes.peer).for_each_term(bytes, [&](Term term) { tile.add(term); });
  search_.spend(static_cast<std::int64_t>(bytes.shape->runs.size() / 16));
  return read(tile.summary());
}

Term Tracker::load_global(Term address, unsigned size) {
  Path& path = search_.path();
  const Address likely = search_.value_of(address);
  if (!address.follows_data() && !path.spoilt.contains(region_of(likely)))
    return read(path.global.load(likely, size));
  return terms().extract(Digest(path.versions[region_of(likely)]).add(address).result(size), 0,
                         8 * size);
}

void Tracker::write(const Transfer& transfer, Term made) {
  if (transfer.multicast != 0) {
    const Launch& launch = search_.path().launch;
    return state::for_each_destination(transfer, launch.first_in_cluster(wave_ / launch.waves),
                                       [&](const Transfer& one) { write(one, made); });
  }
  const Footprint& from = transfer.source;
  const Footprint& to = transfer.destination;
  if (to.empty()) return;
  TermMemory& target = memory(to.space, to.peer);
  const bool is_straight = made.is_none() && transfer.is_copy() &&
                           (from.unknown | to.unknown) == 0 && from.bytes() == to.bytes() &&
                           transfer.contents.shuffle == 0 &&
                           transfer.atomicity == Transfer::Atomicity::plain;
  if (made.is_none())
    made =
        is_straight
            ? kFalse
            : Digest(transfer.contents.shuffle).add(from.empty() ? fresh() : digest(from)).result();
  if (to.space == SpaceId::global) {
    use(is_straight ? digest(from) : made, "global memory");
    made = made.with_unwritten(0);
  }
  if (is_straight) {
    target.copy(memory(from.space, from.peer), from, to);
  } else if (to.is_bounded()) {
    target.fill(to, made);
  } else if (to.space != SpaceId::global) {
    target.reset(fresh());
  } else if (to.region != 0) {
    search_.path().spoilt.insert(to.region);
  }
}

void Tracker::describe(Transfer& transfer) {
  const Footprint& to = transfer.destination;
  if (to.empty()) return;
  if (to.space == SpaceId::global)
    ++search_.path().versions[to.is_bounded() ? region_of(to.base) : to.region];
  if (to.unknown != 0 || !search_.compared_lines.contains(line_)) return;
  TermMemory& written = memory(to.space, to.peer);
  auto ids = std::make_shared<std::vector<std::uint64_t>>();
  for (const ByteRange& run : to.shape->runs) {
    for (Address at = run.begin; at < run.end; ++at)
      ids->push_back(written.id_of_byte(to.base + at));
  }
  transfer.contents.terms = std::move(ids);
}

void Tracker::place(ByteRange bytes, bool writes, Term moving) {
  if (!search_.watches_spacing) return;
  if (moving.sources() != Term::kOption) moving = kFalse;
  search_.path().spacing.add(line_, bytes, writes, moving, search_.value_of(moving));
}

}  // namespace inflight::explore
