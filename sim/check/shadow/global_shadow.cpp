#include "check/shadow/global_shadow.h"

namespace inflight::check {

GlobalShadow::Mode GlobalShadow::mode_of(const Access& access) {
  if (access.atomic) return access.writes ? kAtomicWrite : kAtomicRead;
  return access.writes ? kWrite : kRead;
}

bool GlobalShadow::conflict(Mode a, Mode b) {
  const auto [lower, higher] = std::minmax(a, b);
  return higher == kWrite || (higher == kAtomicWrite && lower == kRead);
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
      touch_page(block[next % kBlockSize / kPageSize], piece, wave, judge);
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
  for (const Mode other : {kRead, kAtomicRead, kAtomicWrite, kWrite}) {
    if (!is_fresh && conflict(mode, other)) judge_pieces(page.pieces[other], piece, wave, judge);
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

void GlobalShadow::judge_pieces(std::vector<Piece>& pieces, const Piece& piece,
                                const WaveOrder& wave, Judge& judge) {
  const Record& later = records_[piece.record];
  std::erase_if(pieces, [&](const Piece& old) {
    if (old.end <= piece.begin || piece.end <= old.begin) return false;
    Record& earlier = records_[old.record];
    if (earlier.judged_at != touches_) {
      earlier.judged_at = touches_;
      earlier.complete =
          judge.memory({earlier.access, earlier.bytes}, {later.access, later.bytes}, wave);
      if (earlier.complete && judge.lacks_fence(earlier.access, later.access, wave))
        judge.report_unfenced({earlier.access, earlier.bytes}, {later.access, later.bytes});
    }
    // A plain write stands in for what it covers and follows: it conflicts with all that would.
    const bool repeats = earlier.access.site == later.access.site &&
                         earlier.access.done.component == later.access.done.component;
    const bool replaced = mode_of(later.access) == kWrite && (earlier.complete || repeats) &&
                          piece.begin <= old.begin && old.end <= piece.end;
    if (replaced) release(old);
    return replaced;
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
