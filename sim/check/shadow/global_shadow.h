#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <set>
#include <unordered_map>
#include <vector>

#include "check/findings/cache_judge.h"
#include "check/findings/judge.h"

namespace inflight::check {

/// The accesses to global memory that a later one could conflict with.
///
/// Most traffic reads buffers that nobody writes, so reads are kept only for regions known to be
/// written. A write to a region whose reads were dropped makes the pass start again.
class GlobalShadow {
 public:
  GlobalShadow(std::set<std::uint64_t> written, CacheJudge& caches)
      : caches_(caches), written_(std::move(written)) {}

  void touch(const Touch& touch, const WaveOrder& wave, Judge& judge);

  /// Notes an access to a region. Returns whether accesses to that must be kept.
  bool tracks(std::uint64_t region, bool writes);
  /// In whole pages, of which a block that is all alike has one. The host needs a twentieth of it.
  std::uint64_t tracked_bytes() const { return page_count_ * kPageSize; }
  bool needs_restart() const { return needs_restart_; }
  const std::set<std::uint64_t>& written_regions() const { return written_; }

 private:
  static constexpr Address kPageSize = 4096;
  static constexpr Address kBlockSize = 16 * kPageSize;
  static constexpr unsigned kGranule = 16;

  /// Accesses of one mode never conflict with one another, plain writes apart. An atomic access of
  /// a narrow scope counts as plain. A scoped write is atomic but no signal, and so may be data.
  enum Mode : std::uint8_t { kRead, kAtomicRead, kAtomicWrite, kScopedWrite, kWrite, kModes };
  struct Piece {
    std::uint16_t begin;
    std::uint16_t end;
    std::uint32_t record;
  };
  struct Page {
    std::array<std::vector<Piece>, kModes> pieces;
    /// Most bytes are touched once, and then there is nothing to search for.
    std::bitset<kPageSize / kGranule> touched;

    /// Returns whether any of its granules had been touched before.
    bool mark(const Piece& piece);
  };
  /// While it has only been touched whole, one page stands for all of its pages.
  using Block = std::vector<Page>;
  struct Record {
    Access access;
    Footprint bytes;
    std::uint32_t pieces = 0;
    /// The number of the last touch that was judged against it, and the outcome.
    std::uint64_t judged_at = 0;
    bool complete = false;
    /// For a write, the lines that reads may have cached without it.
    std::vector<CachedLine> cached = {};
  };

  static Mode mode_of(const Access& access);
  static bool conflict(Mode earlier, Mode later);
  bool is_tracked(const Touch& touch);
  std::uint32_t add_record(const Touch& touch);
  void grow(Block& block, std::size_t pages);
  void touch_page(Page& page, const Piece& piece, const WaveOrder& wave, Judge& judge);
  void note_cached_lines(const Page& page, Address start, const Piece& piece,
                         const WaveOrder& wave);
  static void note_cached_line(Record& write, const CachedLine& line);
  void judge_records(Record& earlier, const Record& later, const WaveOrder& wave, Judge& judge);
  void judge_pieces(std::vector<Piece>& pieces, const Piece& piece, const WaveOrder& wave,
                    Judge& judge);
  void keep(std::vector<Piece>& pieces, const Piece& piece);
  void release(const Piece& piece);

  CacheJudge& caches_;
  std::set<std::uint64_t> written_;
  std::set<std::uint64_t> dropped_;
  bool needs_restart_ = false;
  std::uint64_t touches_ = 0;
  std::unordered_map<Address, Block> blocks_;
  std::uint64_t page_count_ = 0;
  std::deque<Record> records_;
  std::vector<std::uint32_t> free_records_;
};

}  // namespace inflight::check
