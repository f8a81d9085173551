#include "check/shadow/scratchpad_shadow.h"

#include <bit>

namespace inflight::check {
namespace {

/// An access at an unknown address may touch any byte.
ByteRange bounds_of(const Footprint& bytes) {
  return bytes.unknown != 0 ? ByteRange{0, UINT64_MAX} : ByteRange{bytes.base, bytes.end()};
}

std::uint64_t size_of_union(std::vector<ByteRange>& runs) {
  std::ranges::sort(runs, {}, &ByteRange::begin);
  std::uint64_t total = 0;
  Address end = 0;
  for (const ByteRange& run : runs) {
    total += run.end - std::min(run.end, std::max(run.begin, end));
    end = std::max(end, run.end);
  }
  return total;
}

bool may_overlap(const Footprint& a, const Footprint& b) {
  return a.space == b.space && (a.unknown != 0 || b.unknown != 0 || !shared_bytes(a, b, 1).empty());
}

}  // namespace

std::uint32_t CellTable::find(const Touch& touch) {
  const Access& access = touch.access;
  const std::uint64_t mode = index_of(touch.bytes.space) << 3 | (access.writes ? 4 : 0) |
                             (access.atomic ? 2 : 0) | (touch.bytes.unknown != 0 ? 1 : 0);
  const Key key{mode, touch.bytes.shape, touch.bytes.base};
  auto& recent = recent_[KeyHash()(key) % kRecent];
  if (recent.first != key) {
    const auto [entry, is_new] = by_key_.try_emplace(key);
    if (is_new) entry->second = add(touch);
    recent = *entry;
  }
  return recent.second;
}

std::uint32_t CellTable::add(const Touch& touch) {
  const auto cell = static_cast<std::uint32_t>(cells_.size());
  cells_.push_back({touch.bytes, touch.access.atomic, touch.access.writes, {}});
  const ByteRange bounds = bounds_of(touch.bytes);
  (touch.access.writes ? writers_ : readers_)[std::bit_width(bounds.size())].emplace(bounds.begin,
                                                                                     cell);
  link(cell, writers_);
  if (touch.access.writes) link(cell, readers_);
  return cell;
}

void CellTable::link(std::uint32_t cell, const Index& others) {
  Cell& mine = cells_[cell];
  const ByteRange range = bounds_of(mine.bytes);
  std::vector<std::uint32_t> near;
  for (const auto& [bits, by_begin] : others) {
    const Address reach = bits < 64 ? std::min(range.begin, Address{1} << bits) : range.begin;
    for (auto other = by_begin.lower_bound(range.begin - reach);
         other != by_begin.end() && other->first < range.end; ++other) {
      if (bounds_of(cells_[other->second].bytes).end > range.begin) near.push_back(other->second);
    }
  }
  std::ranges::sort(near);
  for (const std::uint32_t other : near) {
    Cell& theirs = cells_[other];
    if ((mine.atomic && theirs.atomic) || !may_overlap(mine.bytes, theirs.bytes)) continue;
    mine.conflicts.push_back(other);
    if (other != cell) theirs.conflicts.push_back(cell);
  }
}

bool CellTable::is_covered(const Cell& cell) const {
  std::vector<ByteRange> held;
  for (const std::uint32_t writer : cell.cover) {
    const Footprint& bytes = cells_[writer].bytes;
    if (cell.bytes.unknown != 0 || bytes.unknown != 0) return true;
    std::ranges::copy(shared_bytes(cell.bytes, bytes), std::back_inserter(held));
  }
  return size_of_union(held) == cell.bytes.bytes();
}

void ScratchpadShadow::touch(const Touch& touch, const WaveOrder& wave, CellTable& cells,
                             Judge& judge) {
  const std::uint32_t cell = cells.find(touch);
  if (cell >= accesses_.size()) accesses_.resize(cell + 1);
  for (const std::uint32_t other : cells[cell].conflicts) {
    if (other >= accesses_.size()) continue;
    for (const Access& earlier : accesses_[other]) {
      const Touch old{earlier, cells[other].bytes};
      if (judge.memory(old, touch, wave) && judge.lacks_fence(earlier, touch.access, wave) &&
          !is_overwritten(old, cells[other], touch.bytes, cells))
        judge.report_unfenced(old, touch);
    }
  }

  touch.access.number = ++touches_;
  // Whoever learns that the new access is complete learns the same of the one it replaces.
  bool is_first_from_site = true;
  for (Access& older : accesses_[cell]) {
    if (older.site->id != touch.access.site->id) continue;
    is_first_from_site = false;
    if (older.wave != wave.index()) continue;
    if (older.done.component != touch.access.done.component && !wave.clock().covers(older.done))
      continue;
    older = touch.access;
    return;
  }
  if (is_first_from_site && (!touch.access.writes || touch.access.atomic)) {
    cells.note_read(cell, touch.access.site->id, [&](std::uint32_t other) {
      return other < accesses_.size() && !accesses_[other].empty();
    });
  }
  accesses_[cell].push_back(touch.access);
}

/// Only the last write of a byte has to reach a later access, which overlaps the earlier.
bool ScratchpadShadow::is_overwritten(const Touch& earlier, const CellTable::Cell& cell,
                                      const Footprint& later, const CellTable& cells) const {
  if (!cell.writes || cell.bytes.unknown != 0 || later.unknown != 0) return false;
  if (earlier.access.number == 0) return true;
  const auto is_newer = [&](const Access& write) { return write.number > earlier.access.number; };
  std::vector<ByteRange> lost;
  for (const std::uint32_t other : cell.conflicts) {
    if (other < accesses_.size() && cells[other].writes && cells[other].bytes.unknown == 0 &&
        std::ranges::any_of(accesses_[other], is_newer))
      std::ranges::copy(shared_bytes(cell.bytes, cells[other].bytes), std::back_inserter(lost));
  }
  if (lost.empty()) return false;
  const std::uint64_t bytes_lost = size_of_union(lost);
  if (bytes_lost == cell.bytes.bytes()) earlier.access.number = 0;
  std::ranges::copy(shared_bytes(cell.bytes, later), std::back_inserter(lost));
  return size_of_union(lost) == bytes_lost;
}

}  // namespace inflight::check
