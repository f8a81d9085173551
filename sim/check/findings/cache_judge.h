#pragma once

#include <vector>

#include "check/findings/judge.h"
#include "check/order/earlier_launches.h"

namespace inflight::check {

/// A line that some read may have left in a cache before a write to it.
struct CachedLine {
  Address line = 0;
  const Site* site = nullptr;
  WaveIndex wave = 0;
  Epoch step = 0;
};

/// Rules on a write to global memory and a later access that is ordered after it: does the data get
/// past the caches between the two?
class CacheJudge {
 public:
  CacheJudge(const Machine& machine, const Wording& wording, Findings& findings, Judge& judge,
             const EarlierLaunches& earlier_launches);

  /// The bytes of a line; 0 if the chip has no cache that can go stale.
  std::uint32_t line() const { return line_; }
  /// Whether `read` can find in its cache what was there before `write`.
  bool may_miss(const Access& write, const Access& read) const {
    return !read.writes && read.scope < MemoryScope::device && read.scope < distance(write, read);
  }
  void judge(const Touch& write, std::span<const CachedLine> cached, const Touch& later,
             const WaveOrder& wave);

 private:
  /// The maintenance that serves, or else the nearest to that.
  struct Search {
    const Access* found = nullptr;
    const Access* unfinished = nullptr;
    const Access* narrow = nullptr;
  };

  MemoryScope distance(const Access& write, const Access& later) const;
  /// Among some waves, of the cache that `user` goes through, once `earlier` was complete or, if
  /// `needs_issue_only`, issued.
  Search search(bool Machine::Operation::* does, const Access& user, const Access& earlier,
                bool needs_issue_only, MemoryScope scope, const WaveOrder& wave) const;
  /// Null if there is none, which it reports.
  const Access* require_write_back(const Touch& write, const Touch& later, const WaveOrder& wave);
  void require_invalidation(const Touch& write, const Access& published,
                            std::span<const CachedLine> cached, const Touch& later,
                            const WaveOrder& wave);
  const CachedLine* stale_line(const Touch& write, std::span<const CachedLine> cached,
                               const Touch& later, const WaveOrder& wave) const;
  /// Says what is wrong with the nearest, or else what is missing.
  void explain(Finding& finding, const Search& nearest, const std::string& missing,
               const Touch& later, const WaveOrder& wave) const;
  std::string spell(bool Machine::Operation::* does, const Access& user, MemoryScope scope) const;

  const Machine& machine_;
  const Launch& launch_;
  const Wording& wording_;
  Findings& findings_;
  Judge& judge_;
  const EarlierLaunches& earlier_launches_;
  std::uint32_t line_ = 0;
};

}  // namespace inflight::check
