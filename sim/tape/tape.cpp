#include "tape/tape.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace inflight::tape {
namespace {

std::size_t budget_for(const Launch& launch) {
  constexpr std::size_t kLeast = 4 << 20;
  constexpr std::size_t kForEachWave = 4 << 10;
  constexpr std::size_t kMost = 256 << 20;
  return std::min(kMost, kLeast + kForEachWave * launch.waves * launch.all_workgroups());
}

}  // namespace

Tape::Tape(const Launch& launch)
    : waves_per_workgroup_(launch.waves), budget_(budget_for(launch)), passages_(1) {}

void Tape::rewind() {
  spent_ = global_accesses_ = 0;
  passages_.resize(1);
  numbers_by_hash_.clear();
  tracks_.clear();
}

void Tape::spend(std::size_t bytes) {
  spent_ += bytes;
  if (spent_ > budget_) give_up();
}

Tape::Track& Tape::add_track(WaveIndex wave) {
  spend(sizeof(Track));
  return tracks_[wave];
}

std::uint32_t Tape::number_of(std::span<const Op* const> passage, std::uint64_t guess) {
  const auto is_it = [&](std::uint64_t number) {
    return std::ranges::equal(passages_[number], passage);
  };
  if (guess < passages_.size() && is_it(guess)) return static_cast<std::uint32_t>(guess);
  const std::size_t hash = boost::hash_range(passage.begin(), passage.end());
  for (auto [entry, end] = numbers_by_hash_.equal_range(hash); entry != end; ++entry) {
    if (is_it(entry->second)) return entry->second;
  }
  spend(sizeof(Passage) + passage.size_bytes());
  passages_.emplace_back(passage.begin(), passage.end());
  return numbers_by_hash_.emplace(hash, passages_.size() - 1)->second;
}

}  // namespace inflight::tape
