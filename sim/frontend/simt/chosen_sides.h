#pragma once

#include <map>
#include <optional>
#include "op/input.h"

namespace inflight::simt {

/// Hands one wave the sides that `--branch` gives it.
class ChosenSides {
 public:
  ChosenSides(const std::map<unsigned, BranchChoice>& choices, WaveIndex wave)
      : choices_(choices), wave_(wave) {}

  bool has(unsigned line) const { return sides_at(line) != nullptr; }
  /// For the next time that the line's condition is not known.
  std::optional<std::uint64_t> next(unsigned line) {
    const BranchSides* const sides = sides_at(line);
    if (sides == nullptr) return std::nullopt;
    return (*sides)[std::min(used_[line]++, sides->size() - 1)];
  }

 private:
  const BranchSides* sides_at(unsigned line) const {
    const auto choice = choices_.find(line);
    if (choice == choices_.end()) return nullptr;
    const auto own = choice->second.by_wave.find(wave_);
    const BranchSides& sides =
        own != choice->second.by_wave.end() ? own->second : choice->second.of_all;
    return sides.empty() ? nullptr : &sides;
  }

  const std::map<unsigned, BranchChoice>& choices_;
  WaveIndex wave_;
  std::map<unsigned, std::size_t> used_;
};

}  // namespace inflight::simt
