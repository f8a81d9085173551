#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "op/ids.h"

namespace inflight::check {

/// The kinds of edit that remove findings.
enum class Edit : std::uint8_t {
  other,
  count,   ///< A lower count for a wait.
  wait,    ///< A new wait on a counter.
  commit,  ///< A commit, which puts the transfer in a group.
  barrier,
  fence,
  slot,       ///< Another slot in a ring.
  semaphore,  ///< A semaphore of the copy's own.
  take,       ///< A wait on a semaphore.
  phase,      ///< A wait for the phase of a barrier.
  signal,     ///< A flag or a semaphore between workgroups.
};

constexpr std::string_view name_of(Edit edit) {
  constexpr std::string_view kNames[] = {"other", "count",     "wait", "commit", "barrier", "fence",
                                         "slot",  "semaphore", "take", "phase",  "signal"};
  return kNames[index_of(edit)];
}

/// The edit that would remove one finding. The check proposes it from one pair of accesses, and
/// cause/ moves it to where it serves most findings.
struct Mend {
  Edit edit = Edit::other;
  /// The line to change, or before which to add something; 0 for the finding's own.
  unsigned line = 0;
  /// For a count or a wait: the counter, what it allows now, and the most that it may.
  CounterId counter{};
  std::uint32_t was = 0;
  std::uint32_t count = 0;
  std::string semaphore = {};
  /// A replay with the edit made did not have the finding.
  bool is_proven = false;
  /// The share by which its cause's edit lengthens the run.
  std::optional<double> cost = std::nullopt;
};

}  // namespace inflight::check
