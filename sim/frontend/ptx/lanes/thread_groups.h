#pragma once

#include <deque>

#include "frontend/ptx/lanes/lane_order.h"

namespace inflight::ptx {

/// A warp's groups of one kind of copy. Each thread commits and waits for its own, while the check
/// sees one queue: a wait there covers all that any of its threads has completed, and the copies of
/// the other threads are then issued again.
class ThreadGroups {
 public:
  struct Copy {
    const Site* site;
    Transfer::Atomicity atomicity;
    LaneBytes source;
    LaneBytes destination;
  };

  void add(const Copy& copy);
  /// Emits the commit of the running lanes.
  void commit(Warp& warp, OperationId operation);
  /// Emits a commit that closes a group in the warp's queue, and in no thread's.
  void close(Warp& warp, OperationId operation);
  /// Emits the wait of the running lanes for all but `count` groups, or only for their reads.
  void wait(Warp& warp, OperationId operation, std::uint32_t count, bool reads_only);
  /// A barrier now completes the running lanes' copies so far, and not the others'.
  void hand_to_barrier(Warp& warp, OperationId operation);

 private:
  static constexpr std::size_t kMostGroups = 256;

  struct Pending {
    Copy copy;
    simt::LaneMask reading;
    simt::LaneMask writing;
    /// The first commit after its issue, and after it was last issued again.
    std::uint64_t group;
    std::uint64_t queued_in;
  };

  std::uint64_t next_group() const { return first_group_ + commits_.size(); }
  void note_commit(simt::LaneMask lanes);
  /// Notes which lanes have at least `count` commits after each group. Returns the oldest of those
  /// that `completed_` then holds: all before it are as that one is.
  std::uint64_t find_completed(simt::LaneMask lanes, std::uint32_t count);
  static void complete(Warp& warp, Pending& pending, simt::LaneMask lanes, bool reads_only);
  void issue_again(Warp& warp, OperationId operation, std::uint64_t end, bool reads_only);

  std::deque<simt::LaneMask> commits_;
  std::uint64_t first_group_ = 0;
  std::deque<Pending> pending_;
  // Scratch space: lanes by their number of commits, and by group from the newest back.
  std::vector<simt::LaneMask> having_;
  std::vector<simt::LaneMask> completed_;
};

}  // namespace inflight::ptx
