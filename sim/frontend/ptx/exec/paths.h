#pragma once

#include <algorithm>
#include <vector>

#include "frontend/ptx/exec/convergence.h"
#include "frontend/simt/values.h"

namespace inflight::ptx {

/// Where a warp's lanes are. Those at one instruction form a path, and one path runs at a time.
class Paths {
 public:
  struct Path {
    std::uint32_t position = 0;
    simt::LaneMask lanes = 0;
    std::uint32_t came_from = 0;
  };

  Paths(const Convergence& convergence, simt::LaneMask lanes)
      : convergence_(convergence), running_{0, lanes} {}

  std::uint32_t position() const { return running_.position; }
  simt::LaneMask lanes() const { return running_.lanes; }
  /// Those that have not exited.
  simt::LaneMask live_lanes() const {
    simt::LaneMask live = running_.lanes;
    for (const Path& path : waiting_) live |= path.lanes;
    return live;
  }
  bool has_parted() const { return !waiting_.empty(); }
  bool has_ended() const { return running_.lanes == 0 && waiting_.empty(); }
  /// The paths that are not running.
  std::vector<Path>& waiting() { return waiting_; }

  void advance() { running_.came_from = running_.position++; }
  /// Sends some of the running lanes elsewhere.
  void jump(simt::LaneMask lanes, std::uint32_t target) {
    if (lanes == running_.lanes) {
      running_.position = target;
      return;
    }
    running_.lanes &= ~lanes;
    waiting_.push_back({target, lanes, running_.came_from});
  }
  void end(simt::LaneMask lanes) { running_.lanes &= ~lanes; }

  /// Picks the path to run, and joins to it those at the same instruction. A path at an instruction
  /// that `gathers` the warp runs only once all the others are at such a one too.
  template <typename Gathers>
  void choose(const Gathers& gathers) {
    if (running_.lanes != 0) waiting_.push_back(running_);
    running_ = *std::ranges::min_element(waiting_, {}, [&](const Path& path) {
      return std::pair(gathers(path.position),
                       convergence_.rank_after(path.came_from, path.position));
    });
    std::erase_if(waiting_, [&](const Path& path) {
      if (path.position == running_.position) running_.lanes |= path.lanes;
      return path.position == running_.position;
    });
  }

 private:
  const Convergence& convergence_;
  Path running_;
  std::vector<Path> waiting_;
};

}  // namespace inflight::ptx
