#pragma once

#include <cstdint>
#include <memory>
#include <vector>
#include "config/machine.h"
#include "model/memory/transaction.h"

namespace inflight::model {

/// Which lines a cache holds, and which miss brought each. One tag covers a block of neighbouring
/// lines, which keeps a large cache cheap to model; blocks are evicted whole, least recently used
/// first within a set.
class CacheTags {
 public:
  /// Misses are numbered as they come, from 1. The numbers wrap.
  using MissId = std::uint32_t;

  /// The misses whose lines may not have arrived yet.
  struct RecentMisses {
    MissId first = 1;
    MissId count = 0;

    bool contains(MissId miss) const { return miss - first < count; }
    MissId next() const { return first + count; }
  };

  /// What an access does to the lines that it misses.
  enum class Use : std::uint8_t {
    hold,   ///< They are there at once.
    fetch,  ///< They come as part of the next miss.
    dirty,  ///< They are there at once, and they and those that hit must be written back.
  };

  struct Lookup {
    std::uint64_t lines = 0;
    std::uint64_t missed_lines = 0;
    std::uint64_t merged_lines = 0;  ///< Those that another access has asked for just before.
    std::vector<ByteRange> missed;
    std::uint64_t evicted_lines = 0;  ///< The dirty ones.
    std::vector<ByteRange> evicted;
    std::vector<MissId> awaited;  ///< The recent misses that bring lines that hit.
  };

  explicit CacheTags(const Machine::Cache& config);

  /// Looks up every line of `access`. The result is valid until the next call.
  const Lookup& look_up(const Access& access, Cycle now, RecentMisses recent, Use use);

 private:
  static constexpr unsigned kLinesPerBlock = 16;
  static constexpr unsigned kWays = 4;

  struct Block {
    std::uint64_t tag = UINT64_MAX;
    Cycle asked_at = 0;
    std::uint32_t last_use = 0;
    MissId latest_miss = 0;
    std::uint16_t present = 0;
    std::uint16_t dirty = 0;
    std::uint16_t asked_for = 0;  // since `asked_at`
  };

  std::span<Block, kWays> set_of(std::uint64_t tag);
  /// The tags outgrow the host's caches, and asking for many at once overlaps the misses.
  void prefetch(const Access& access);
  Block& find(std::uint64_t tag);
  MissId* misses_of(const Block& block) {
    return &misses_[static_cast<std::size_t>(&block - blocks_.data()) * kLinesPerBlock];
  }
  void note_arriving(const Block& block, std::uint16_t lines, RecentMisses recent);
  void add_lines(const Block& block, std::uint16_t lines, std::vector<ByteRange>& runs) const;
  void bring_in(Block& block, std::uint16_t lines, MissId miss);

  unsigned line_bits_;
  Cycle merge_window_;
  std::vector<Block> blocks_;
  std::unique_ptr<MissId[]> misses_;  // by line; set only for those that are present
  Lookup lookup_;
  std::uint32_t uses_ = 0;
};

}  // namespace inflight::model
