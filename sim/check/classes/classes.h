#pragma once

#include <deque>
#include <set>

#include "check/check.h"
#include "check/classes/territories.h"
#include "op/program.h"
#include "tape/tape.h"

namespace inflight::check {

/// Chooses the workgroups to interpret, each for a class of others, and accounts for those others.
///
/// A follower's Ops are its leader's, so it has its leader's findings, on two conditions. In each
/// buffer that is written, all its accesses must lie one distance from the leader's. And no
/// workgroup may touch what another writes. Where either fails, every workgroup has to be
/// interpreted.
class Classes {
 public:
  /// Whether they are worth trying. The options must ask nothing of each single workgroup.
  static bool may_serve(const Launch& launch, const Options& options);

  Classes(const Launch& launch, Execution& execution);

  /// The next workgroup to start, once the latest has ended. Nothing once all are accounted for.
  std::optional<WorkgroupIndex> next_leader();
  /// Must see each of the leader's transfers, straight after its stream has made it.
  void add(std::uint32_t wave, const Site& site, const Transfer& transfer);
  /// When the leader has ended. Gives each follower a track on the tape, if there is one, and
  /// returns the size of the class.
  std::uint32_t conclude(std::uint64_t instructions, const std::set<std::uint64_t>& written_regions,
                         tape::Tape* tape);

  /// The workgroups that were accounted for without being interpreted.
  std::uint32_t followers() const { return accounted_; }
  /// The launch is not of a kind that classes serve.
  bool have_failed() const { return have_failed_ || (cohort_ && cohort_->is_spoilt()); }
  /// The same, once all workgroups are accounted for.
  bool conflict() { return spared_ > 0 && territories_.overlap(); }

 private:
  /// One global side of one of the leader's transfers.
  struct Side {
    Footprint bytes;
    std::shared_ptr<const Shifts> shifts;
    std::uint32_t key = 0;
    bool writes = false;

    Address distance(std::size_t follower) const { return shifts ? shifts->of(follower) : 0; }
  };

  void claim(std::uint64_t region, const std::vector<std::size_t>& members);
  void record(tape::Tape& tape, std::size_t follower) const;
  void queue_those_parted();
  bool pays() const;

  const Launch& launch_;
  Execution& execution_;
  /// Sets of workgroups that may be alike.
  std::deque<std::vector<WorkgroupIndex>> waiting_;
  WorkgroupIndex leader_ = 0;
  std::vector<WorkgroupIndex> followers_;
  std::shared_ptr<const Cohort> cohort_;
  std::vector<std::vector<Side>> sides_;  // by wave
  std::size_t side_bytes_ = 0;
  Territories territories_;
  ShapeTable shapes_;
  std::size_t leaders_ = 0;
  std::uint32_t accounted_ = 0;
  // In instructions.
  std::uint64_t spared_ = 0;
  std::uint64_t spent_ = 0;
  std::uint64_t usual_ = 0;
  bool have_failed_ = false;
};

}  // namespace inflight::check
