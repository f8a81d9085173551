#pragma once

#include <map>
#include <optional>
#include <set>

#include "frontend/simt/wave.h"

namespace inflight::simt {

struct PollTarget {
  AwaitValue await;        ///< Without its variable.
  std::int64_t spins = 0;  ///< A value that keeps the loop going.
};

/// Finds out whether a wave's running load is part of a loop that only waits for its value, by
/// rehearsing the instructions behind it on chosen values.
class PollProbe {
 public:
  /// Nothing if the load cannot be a poll. It must not have written its result yet.
  static std::optional<PollProbe> of(Wave& wave);

  /// Whether the wave gets past the loop if the load gives `value`, but `odd_value` in `odd_lanes`.
  bool exits(std::int64_t value, LaneMask odd_lanes = 0, std::int64_t odd_value = 0);
  /// The values that end the loop, if each word that the lanes read must have one.
  std::optional<PollTarget> target();
  /// Whether the loop changes nothing from trip to trip, and so never ends while it reads `spins`.
  bool only_spins(std::int64_t spins) const;
  /// The scope that cache maintenance in the loop gives its load.
  MemoryScope invalidated_scope() const { return invalidated_scope_; }
  /// Gives the load its result once the wave has stopped blocking, with `spins` as a value that
  /// would have kept it in the loop.
  Wave::Observer finisher(LaneMask lanes, std::int64_t spins);

 private:
  PollProbe(Wave& wave, const LaneAccess& access) : wave_(wave), access_(access) {}

  bool rereads(const LaneAccess& again) const;
  /// Whether a load of the loop goes on to a place that depends on the value loaded.
  bool chases() const;

  Wave& wave_;
  LaneAccess access_;
  const Site* loop_load_ = &wave_.site();
  bool wants_hints_ = false;
  MemoryScope invalidated_scope_ = MemoryScope::wave;
  std::set<const Site*> rereaders_ = {loop_load_};
  /// For each load that came next without reading the word, where it went instead.
  std::map<const Site*, std::set<Address>> next_addresses_;
  std::vector<std::int64_t> hints_;
};

/// Serves a load on the trip that Wave::PeeledPoll describes. Returns false if there is none.
bool continue_peeled_poll(Wave& wave, OperationId operation);

}  // namespace inflight::simt
