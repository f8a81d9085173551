#include "frontend/simt/partitions.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace inflight::simt {

Partitions::Partitions(std::size_t members) : partings_(members), following_(members - 1) {
  std::vector<std::uint32_t> own(members);
  std::iota(own.begin(), own.end(), 0);
  add(std::move(own), static_cast<std::uint32_t>(members));
}

bool Partitions::is_full() const {
  constexpr std::size_t kMostEntries = 1 << 23;
  return (common_.size() + coarser_.size()) * partings_.size() > kMostEntries;
}

const Partition& Partitions::add(std::vector<std::uint32_t> block_of, std::uint32_t blocks) {
  // Values are often computed in different ways from one coordinate.
  const auto same = std::ranges::find_if(all_, [&](const Partition& old) {
    return old.blocks == blocks && *old.block_of == block_of;
  });
  if (same != all_.end()) return *same;
  return all_.emplace_back(
      Partition{std::make_shared<const std::vector<std::uint32_t>>(std::move(block_of)), blocks});
}

const Partition& Partitions::common(const Partition& a, const Partition& b) {
  if (&a == &b) return a;
  const Partition*& known = common_[std::minmax(&a, &b)];
  if (known != nullptr) return *known;
  std::unordered_map<std::uint64_t, std::uint32_t> numbers;
  std::vector<std::uint32_t> block_of(partings_.size());
  for (std::size_t member = 0; member < block_of.size(); ++member) {
    if (partings_[member] != 0) continue;
    const std::uint64_t both = std::uint64_t{(*a.block_of)[member]} << 32 | (*b.block_of)[member];
    block_of[member] = numbers.try_emplace(both, numbers.size()).first->second;
  }
  return *(known = &add(std::move(block_of), static_cast<std::uint32_t>(numbers.size())));
}

const Partition& Partitions::coarser(const Partition& partition,
                                     const std::vector<std::uint32_t>& places) {
  const Partition*& known = coarser_[{&partition, places}];
  if (known != nullptr) return *known;
  std::vector<std::uint32_t> block_of(partings_.size());
  std::ranges::transform(*partition.block_of, block_of.begin(),
                         [&](std::uint32_t block) { return places[block]; });
  return *(known = &add(std::move(block_of), std::ranges::max(places) + 1));
}

const std::vector<std::uint32_t>& Partitions::delegates(const Partition& partition) {
  const auto [entry, is_new] = delegates_.try_emplace(&partition, partition.blocks, kNobody);
  for (auto member = static_cast<std::uint32_t>(partings_.size()); is_new && member-- > 0;) {
    if (partings_[member] == 0) entry->second[(*partition.block_of)[member]] = member;
  }
  return entry->second;
}

void Partitions::part(const Partition& partition, std::span<const std::uint32_t> ways) {
  const std::uint32_t most = std::ranges::max(ways);
  if (most == 0) return;
  for (std::size_t member = 1; member < partings_.size(); ++member) {
    const std::uint32_t way = ways[(*partition.block_of)[member]];
    if (way == 0 || partings_[member] != 0) continue;
    partings_[member] = latest_parting_ + way;
    --following_;
  }
  latest_parting_ += most;
  delegates_.clear();
}

void Partitions::part_all() { part(finest(), std::vector<std::uint32_t>(partings_.size(), 1)); }

}  // namespace inflight::simt
