#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "op/ids.h"

namespace inflight::profile {

/// The cycles that waves lost at one line for one cause.
struct LineStall {
  unsigned line = 0;
  std::string cause;
  Cycle cycles = 0;
  bool blocking = false;      ///< A wait of some kind, rather than contention.
  unsigned awaited_line = 0;  ///< What it waited for longest; 0 if nothing in particular.
};

/// All instances of one resource, in the units that had work.
struct Utilisation {
  std::string kind;
  std::string name;
  double busy = 0;     ///< The mean share of the run's cycles.
  double busiest = 0;  ///< That of the busiest instance.
  std::uint64_t bytes = 0;
};

/// A counter, a queue or a scratchpad.
struct Capacity {
  std::string kind;
  std::string name;
  std::uint64_t capacity = 0;
  std::uint64_t peak = 0;
  /// Summed over waves or, for a scratchpad, over units.
  Cycle full_cycles = 0;
};

/// All the stretches of the critical path that are of one kind and at one line.
struct PathPart {
  enum class Kind : std::uint8_t {
    work,      ///< A wave's own instructions, after the wait at `line` or from its start.
    transfer,  ///< From its issue at `line` until a wave goes on that waited for it.
    signal,    ///< The same for an arrival or a signal.
    dispatch,  ///< From the end of one workgroup to the start of the next.
  };

  Kind kind = Kind::work;
  unsigned line = 0;
  unsigned wait_line = 0;  ///< Where a transfer or a signal was waited for.
  Cycle cycles = 0;
};

constexpr std::string_view name_of(PathPart::Kind kind) {
  constexpr std::string_view kNames[] = {"work", "transfer", "signal", "dispatch"};
  return kNames[index_of(kind)];
}

/// The cycles for which one line's bank conflicts took the ports of scratchpads.
struct BankConflict {
  unsigned line = 0;
  std::uint64_t accesses = 0;
  Cycle cycles = 0;
};

/// Where the time of one run went.
struct Profile {
  Cycle cycles = 0;
  Cycle median_workgroup_cycles = 0;
  /// The share of the time that the chip's matrix pipes are busy, and the clock that it keeps then.
  double matrix_load = 0;
  double clock_hz = 0;
  double seconds = 0;
  /// With the cost of the launch, as a profiler reports it.
  double kernel_seconds = 0;
  /// If not 1, all this is an estimate from a share of the units.
  std::uint32_t one_unit_in = 1;
  /// The waves' lifetimes, summed. The issue cycles, compute cycles and stalls add up to it.
  Cycle wave_cycles = 0;
  Cycle issue_cycles = 0;
  Cycle compute_cycles = 0;
  std::map<std::string, Cycle> stalls;
  std::vector<LineStall> line_stalls;  ///< Costliest first.
  /// The chain of work and waits, across waves, that ends last. Its parts add up to `cycles`, and
  /// the longest comes first. Empty if the run was too long to follow.
  std::vector<PathPart> critical_path;
  std::vector<BankConflict> bank_conflicts;  ///< Costliest first.
  /// What the run would take with none of those, if that was tried.
  std::optional<Cycle> conflict_free_cycles;
  std::vector<Utilisation> utilisation;
  std::vector<Capacity> capacities;
  std::uint32_t units_used = 0;
  /// Of copies, on one unit.
  double mean_bytes_in_flight = 0;
  std::uint64_t peak_bytes_in_flight = 0;
  /// What limits the speed, in a few words.
  std::string bound;
};

}  // namespace inflight::profile
