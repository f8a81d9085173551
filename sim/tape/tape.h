#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "op/program.h"
#include "tape/op_store.h"
#include "tape/series.h"

namespace inflight::tape {

/// The Ops of every wave of a launch, as one pass saw them, so that the next need not interpret the
/// program again. It must not outlive the program.
///
/// A wave's Ops are cut into passages, which all waves share, and its global addresses are kept
/// apart. Loops repeat passages and step addresses evenly, so their trips take no room. A tape is
/// given up if it outgrows a budget all the same, or if a wave's path may depend on timing.
class Tape {
 public:
  using Passage = std::vector<const Op*>;
  struct Track {
    Series passages;   ///< Each under the number of the one before it.
    Series addresses;  ///< Each under its instruction and side.
  };

  explicit Tape(const Launch& launch);

  /// Makes ready for another pass.
  void rewind();
  void give_up() { is_whole_ = false; }
  bool is_whole() const { return is_whole_; }
  void spend(std::size_t bytes);
  /// Of its passages and tracks. The OpStore has a limit of its own.
  std::size_t bytes() const { return spent_; }

  void count_global_accesses(std::size_t count) { global_accesses_ += count; }
  std::uint64_t global_accesses() const { return global_accesses_; }

  std::uint32_t waves_per_workgroup() const { return waves_per_workgroup_; }
  Track& add_track(WaveIndex wave);
  const Track& track(WaveIndex wave) const { return tracks_.at(wave); }

  OpStore& ops() { return ops_; }
  /// Passage 0 is empty, and comes before a wave's first.
  const Passage& passage(std::uint32_t number) const { return passages_[number]; }
  /// `guess` is tried first, and may be any number.
  std::uint32_t number_of(std::span<const Op* const> passage, std::uint64_t guess);

 private:
  std::uint32_t waves_per_workgroup_;
  std::size_t budget_;
  std::size_t spent_ = 0;
  std::uint64_t global_accesses_ = 0;
  bool is_whole_ = true;
  OpStore ops_;
  std::vector<Passage> passages_;
  std::unordered_multimap<std::size_t, std::uint32_t> numbers_by_hash_;
  std::unordered_map<WaveIndex, Track> tracks_;
};

}  // namespace inflight::tape
