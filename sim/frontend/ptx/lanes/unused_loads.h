#pragma once

#include <map>
#include <vector>

#include "frontend/ptx/exec/code.h"

namespace inflight::ptx {

class Warp;

/// The loads from shared memory that a warp has made since it last signalled. One whose value
/// nothing has used by the next signal may still be outstanding then, and a bulk copy can overtake
/// it.
class UnusedLoads {
 public:
  /// By the indices of a load and a signal: whether some way between them does not use the value.
  using Cache = std::map<std::pair<std::uint32_t, std::uint32_t>, bool>;

  void add(const Instruction& load, const Footprint& bytes) {
    if (loads_.size() == kMostLoads) loads_.erase(loads_.begin(), loads_.begin() + kMostLoads / 2);
    loads_.emplace_back(&load, bytes);
  }
  void clear() { loads_.clear(); }
  /// Emits those that the running instruction may overtake, and forgets all.
  void signal(Warp& warp);

 private:
  static constexpr std::size_t kMostLoads = 512;

  std::vector<std::pair<const Instruction*, Footprint>> loads_;
};

}  // namespace inflight::ptx
