#include "check/shadow/global_shadow.h"

namespace inflight::check {

GlobalShadow::Mode GlobalShadow::mode_of(const Access& access) {
  if (!access.atomic || access.scope < MemoryScope::device) return access.writes ? kWrite : kRead;
  if (!access.writes) return kAtomicRead;
  return access.scope == MemoryScope::coherent || access.is_signal ? kAtomicWrite : kScopedWrite;
}

bool GlobalShadow::conflict(Mode earlier, Mode later) {
  const auto [lower, higher] = std::minmax(earlier, later);
  return higher == kWrite || (higher >= kAtomicWrite && lower == kRead) ||
         (earlier == kScopedWrite && later == kAtomicRead);
}

bool GlobalShadow::Page::mark(const Piece& piece) {
  const unsigned first = piece.begin / kGranule;
  const unsigned count = (piece.end - 1) / kGranule - first + 1;
  bool was_touched = false;
  for (unsigned granule = first; granule < first + count; ++granule) {
    was_touched |= touched[granule];
    touched[granule] = true;
  }
  return was_touched;
}

bool GlobalShadow::tracks(std::uint64_t region, bool writes) {
  if (writes) {
    written_.insert(region);
    needs_restart_ |= dropped_.contains(region);
  }
  if (written_.contains(region)) return true;
  dropped_.insert(region);
  return false;
}

bool GlobalShadow::is_tracked(const Touch& touch) {
  bool tracked = false;
  const auto visit = [&](std::uint64_t region) { tracked |= tracks(region, touch.access.writes); };
  const Footprint& bytes = touch.bytes;
  if (region_of(bytes.base) == region_of(bytes.end() - 1)) {
    visit(region_of(bytes.base));
    return tracked;
  }
  for (const ByteRange& run : bytes.shape->runs) {
    visit(region_of(bytes.base + run.begin));
    visit(region_of(bytes.base + run.end - 1));
  }
  return tracked;
}

void GlobalShadow::touch(const Touch& touch, const WaveOrder& wave, Judge& judge) {
  if (!is_tracked(touch)) return;
  ++touches_;
  const std::uint32_t record = add_record(touch);
  for (const ByteRange& run : touch.bytes.shape->runs) {
    const Address end = touch.bytes.base + run.end;
    for (Address next = touch.bytes.base + run.begin; next < end;) {
      const Address offset = next % kPageSize;
      const Address size = std::min(end - next, kPageSize - offset);
      const Piece piece{static_cast<std::uint16_t>(offset),
                        static_cast<std::uint16_t>(offset + size), record};
      Block& block = blocks_[next / kBlockSize];
      const bool is_whole = next % kBlockSize == 0 && end - next >= kBlockSize && block.size() <= 1;
      grow(block, is_whole ? 1 : kBlockSize / kPageSize);
      Page& page = block[next % kBlockSize / kPageSize];
      if (caches_.line() != 0) note_cached_lines(page, next - offset, piece, wave);
      touch_page(page, piece, wave, judge);
      next += is_whole ? kBlockSize : size;
    }
  }
}

void GlobalShadow::grow(Block& block, std::size_t pages) {
  if (block.size() == pages) return;
  const std::size_t added = pages - block.size();
  const Page model = block.empty() ? Page() : block.front();
  for (const std::vector<Piece>& pieces : model.pieces) {
    for (const Piece& piece : pieces) records_[piece.record].pieces += added;
  }
  block.resize(pages, model);
  page_count_ += added;
}

void GlobalShadow::touch_page(Page& page, const Piece& piece, const WaveOrder& wave, Judge& judge) {
  const Mode mode = mode_of(records_[piece.record].access);
  const bool is_fresh = !page.mark(piece);
  for (const Mode other : {kRead, kAtomicRead, kAtomicWrite, kScopedWrite, kWrite}) {
    if (!is_fresh && conflict(other, mode)) judge_pieces(page.pieces[other], piece, wave, judge);
  }
  keep(page.pieces[mode], piece);
}

std::uint32_t GlobalShadow::add_record(const Touch& touch) {
  if (free_records_.empty()) {
    free_records_.push_back(static_cast<std::uint32_t>(records_.size()));
    records_.emplace_back();
  }
  const std::uint32_t record = free_records_.back();
  free_records_.pop_back();
  records_[record] = {touch.access, touch.bytes};
  return record;
}

/// A cache holds whole lines, so a read of other bytes than a write's can leave those stale too.
void GlobalShadow::note_cached_lines(const Page& page, Address start, const Piece& piece,
                                     const WaveOrder& wave) {
  Record& record = records_[piece.record];
  const unsigned line = caches_.line();
  const auto note = [&](Record& write, const Access& read, const Piece& other) {
    const unsigned end = std::min(piece.end, other.end);
    for (unsigned at = std::max(piece.begin, other.begin) / line * line; at < end; at += line) {
      if (caches_.may_miss(write.access, read))
        note_cached_line(write, {start + at, read.site, read.wave, read.step});
    }
  };
  if (record.access.writes) {
    for (const Piece& old : page.pieces[kRead]) note(record, records_[old.record].access, old);
  } else if (record.access.scope < MemoryScope::device) {
    for (const Mode mode : {kScopedWrite, kWrite}) {
      for (const Piece& old : page.pieces[mode]) {
        if (std::max(piece.begin, old.begin) / line * line < std::min(piece.end, old.end) &&
            !wave.clock().covers(records_[old.record].access.done))
          note(records_[old.record], record.access, old);
      }
    }
  }
}

void GlobalShadow::note_cached_line(Record& write, const CachedLine& line) {
  const auto known = std::ranges::find(write.cached, line.line, &CachedLine::line);
  if (known == write.cached.end()) {
    write.cached.push_back(line);
  } else if (known->wave == line.wave && known->step < line.step) {
    *known = line;
  }
}

void GlobalShadow::judge_records(Record& earlier, const Record& later, const WaveOrder& wave,
                                 Judge& judge) {
  const Touch first{earlier.access, earlier.bytes};
  const Touch second{later.access, later.bytes};
  earlier.complete = judge.memory(first, second, wave);
  if (earlier.complete && judge.lacks_fence(first.access, second.access, wave))
    judge.report_unfenced(first, second);
  if (caches_.line() != 0 && first.access.writes &&
      (first.bytes.unknown | second.bytes.unknown) == 0 &&
      (earlier.complete || judge.is_drained(first.access, second.access, wave)))
    caches_.judge(first, earlier.cached, second, wave);
}

void GlobalShadow::judge_pieces(std::vector<Piece>& pieces, const Piece& piece,
                                const WaveOrder& wave, Judge& judge) {
  Record& later = records_[piece.record];
  std::erase_if(pieces, [&](const Piece& old) {
    if (old.end <= piece.begin || piece.end <= old.begin) return false;
    Record& earlier = records_[old.record];
    if (std::exchange(earlier.judged_at, touches_) != touches_)
      judge_records(earlier, later, wave, judge);
    // A plain write stands in for what it covers and follows: it conflicts with all that would.
    const bool repeats = earlier.access.site == later.access.site &&
                         earlier.access.done.component == later.access.done.component;
    const bool replaced = mode_of(later.access) == kWrite && (!later.access.atomic || repeats) &&
                          (earlier.complete || repeats) && piece.begin <= old.begin &&
                          old.end <= piece.end;
    if (!replaced) return false;
    for (const CachedLine& line : earlier.cached) note_cached_line(later, line);
    release(old);
    return true;
  });
}

void GlobalShadow::keep(std::vector<Piece>& pieces, const Piece& piece) {
  // A loop that touches the same bytes again and again must not grow the page. Looking only a
  // short way back keeps a page that every workgroup reads from taking quadratic time.
  constexpr std::size_t kLookBack = 256;
  const Access& access = records_[piece.record].access;
  ++records_[piece.record].pieces;
  if (mode_of(access) != kWrite) {
    for (Piece& old : std::span(pieces).last(std::min(pieces.size(), kLookBack))) {
      if (old.begin != piece.begin || old.end != piece.end) continue;
      const Access& older = records_[old.record].access;
      if (older.site != access.site || older.done.component != access.done.component) continue;
      release(old);
      old = piece;
      return;
    }
  }
  pieces.push_back(piece);
}

void GlobalShadow::release(const Piece& piece) {
  if (--records_[piece.record].pieces == 0) free_records_.push_back(piece.record);
}

}  // namespace inflight::check
