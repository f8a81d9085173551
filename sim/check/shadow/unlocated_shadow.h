#pragma once

#include <array>
#include <map>
#include <set>
#include <tuple>
#include "check/findings/judge.h"
#include "check/order/prior_pass_facts.h"
#include "check/shadow/global_shadow.h"

namespace inflight::check {

/// The accesses to global memory whose addresses are not known, and those that they could meet.
///
/// One whose buffer is known may touch any byte of it. Of one whose buffer is not, only a write is
/// kept, and held against the other writes at unknown addresses.
class UnlocatedShadow {
 public:
  explicit UnlocatedShadow(const PriorPassFacts& facts);

  void touch(const Touch& touch, const WaveOrder& wave, GlobalShadow& located, Judge& judge);
  void touch_located(const Touch& touch, const WaveOrder& wave, Judge& judge) {
    if (!buffers_.empty()) [[unlikely]]
      add_located(touch, wave, judge);
  }

  /// A buffer turned out to need the located accesses that have gone by.
  bool needs_restart() const { return needs_restart_; }
  const std::set<std::uint64_t>& regions() const { return regions_; }

 private:
  /// The latest of each site, wave and way of completing.
  class Accesses {
   public:
    void add(const Touch& touch);
    /// Returns whether one of them is in doubt against `later`.
    bool judge(const Touch& later, const WaveOrder& wave, Judge& judge) const;

   private:
    using Key = std::tuple<std::uint32_t, WaveIndex, Component>;
    /// By whether they write, and whether they are atomic.
    std::array<std::array<std::map<Key, std::pair<Access, Footprint>>, 2>, 2> by_mode_;
  };
  struct Buffer {
    Accesses located;
    Accesses unlocated;
    /// One doubt settles the verdict, and to find them all would take quadratic time.
    bool is_in_doubt = false;
  };

  void add_located(const Touch& touch, const WaveOrder& wave, Judge& judge);
  void add_write(const Touch& touch, const WaveOrder& wave, Judge& judge);

  std::set<std::uint64_t> regions_;
  std::map<std::uint64_t, Buffer> buffers_;  // by region; only those that are written
  /// Writes at unknown addresses: `located` are those whose buffer is known.
  Buffer writes_;
  bool needs_restart_ = false;
};

}  // namespace inflight::check
