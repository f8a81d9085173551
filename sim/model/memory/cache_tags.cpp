#include "model/memory/cache_tags.h"

#include <algorithm>
#include <bit>

#include "text/numbers.h"

namespace inflight::model {

CacheTags::CacheTags(const Machine::Cache& config)
    : line_bits_(static_cast<unsigned>(std::countr_zero(config.line))),
      merge_window_(config.merge_window),
      blocks_(round_up(
          divide_up(config.size, std::uint64_t{config.line} * kLinesPerBlock * config.instances),
          kWays)),
      misses_(std::make_unique_for_overwrite<MissId[]>(blocks_.size() * kLinesPerBlock)) {}

const CacheTags::Lookup& CacheTags::look_up(const Access& access, Cycle now, RecentMisses recent,
                                            Use use) {
  const bool fetches = use == Use::fetch;
  lookup_.evicted_lines = 0;
  lookup_.evicted.clear();
  lookup_.lines = lookup_.missed_lines = lookup_.merged_lines = 0;
  lookup_.missed.clear();
  lookup_.awaited.clear();
  if (!access.is_located) {
    lookup_.lines = lookup_.missed_lines = divide_up(access.bytes, std::uint64_t{1} << line_bits_);
    lookup_.missed.push_back({0, lookup_.lines << line_bits_});
    return lookup_;
  }

  prefetch(access);
  std::uint64_t next_line = 0;
  for (const ByteRange& run : access.runs) {
    // Neighbouring runs may share a line.
    const std::uint64_t first_line = (access.base + run.begin) >> line_bits_;
    if (first_line + 1 != next_line) next_line = first_line;
    const std::uint64_t end_line = ((access.base + run.end - 1) >> line_bits_) + 1;
    while (next_line < end_line) {
      const std::uint64_t first = next_line % kLinesPerBlock;
      const std::uint64_t count = std::min(end_line - next_line, kLinesPerBlock - first);
      const auto wanted = static_cast<std::uint16_t>(((1U << count) - 1) << first);
      Block& block = find(next_line / kLinesPerBlock);
      if (recent.contains(block.latest_miss)) note_arriving(block, wanted & block.present, recent);
      if (const auto missing = static_cast<std::uint16_t>(wanted & ~block.present)) {
        bring_in(block, missing, fetches ? recent.next() : recent.first - 1);
        if (fetches) block.latest_miss = recent.next();
      }
      if (use == Use::dirty) block.dirty |= wanted;
      if (now > block.asked_at + merge_window_) block.asked_for = 0;
      if ((wanted & ~block.asked_for) != 0) block.asked_at = now;
      if (const auto merged = static_cast<std::uint16_t>(wanted & block.asked_for))
        lookup_.merged_lines += static_cast<unsigned>(std::popcount(merged));
      block.asked_for |= wanted;
      lookup_.lines += count;
      next_line += count;
    }
  }
  return lookup_;
}

void CacheTags::note_arriving(const Block& block, std::uint16_t lines, RecentMisses recent) {
  const MissId* const misses = misses_of(block);
  for (unsigned left = lines; left != 0; left &= left - 1) {
    const MissId miss = misses[std::countr_zero(left)];
    if (recent.contains(miss) && (lookup_.awaited.empty() || lookup_.awaited.back() != miss)) {
      lookup_.awaited.push_back(miss);
    }
  }
}

void CacheTags::bring_in(Block& block, std::uint16_t lines, MissId miss) {
  block.present |= lines;
  for (unsigned left = lines; left != 0; left &= left - 1, ++lookup_.missed_lines)
    misses_of(block)[std::countr_zero(left)] = miss;
  add_lines(block, lines, lookup_.missed);
}

void CacheTags::add_lines(const Block& block, std::uint16_t lines,
                          std::vector<ByteRange>& runs) const {
  for (unsigned left = lines; left != 0;) {
    const auto first = static_cast<unsigned>(std::countr_zero(left));
    const auto count = static_cast<unsigned>(std::countr_one(left >> first));
    left &= ~0U << (first + count);
    const Address begin = (block.tag * kLinesPerBlock + first) << line_bits_;
    if (runs.empty() || runs.back().end != begin) runs.push_back({begin, begin});
    runs.back().end += Address{count} << line_bits_;
  }
}

std::span<CacheTags::Block, CacheTags::kWays> CacheTags::set_of(std::uint64_t tag) {
  // Hashed, as real caches are, so that a power-of-two stride does not land in one set.
  const std::uint64_t hash = tag * 0x9e3779b97f4a7c15 >> 32;
  return std::span(blocks_).subspan((hash * (blocks_.size() / kWays) >> 32) * kWays).first<kWays>();
}

void CacheTags::prefetch(const Access& access) {
  for (const ByteRange& run : access.runs) {
    const std::span set = set_of(((access.base + run.begin) >> line_bits_) / kLinesPerBlock);
    for (const Block& way : set) __builtin_prefetch(&way);
  }
}

CacheTags::Block& CacheTags::find(std::uint64_t tag) {
  const std::span set = set_of(tag);
  auto block = std::ranges::find(set, tag, &Block::tag);
  if (block == set.end()) {
    block =
        std::ranges::max_element(set, {}, [&](const Block& way) { return uses_ - way.last_use; });
    if (block->dirty != 0) {
      lookup_.evicted_lines += static_cast<unsigned>(std::popcount(block->dirty));
      add_lines(*block, block->dirty, lookup_.evicted);
    }
    *block = {.tag = tag};
  }
  block->last_use = ++uses_;
  return *block;
}

}  // namespace inflight::model
