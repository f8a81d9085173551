#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "check/check.h"
#include "replay/outcome.h"

namespace inflight::cause {

/// What some waves did, in order. The check keeps no such record, so it takes a replay.
struct History {
  struct Entry {
    enum class Kind : std::uint8_t { other, transfer, copy, wait };

    unsigned line = 0;
    std::int32_t step = 0;  ///< The wave's, once this has run.
    Kind kind = Kind::other;
    CounterId counter{};
    std::uint32_t amount =
        0;  ///< By how much it raises the counter, or the count that it waits for.
  };
  /// One side of a transfer, in a scratchpad.
  struct Touch {
    check::Moment moment;
    Footprint bytes;
    bool reads = false;
    std::optional<Address> copied_from;  ///< If it is a copy from global memory.
  };

  /// The place of a moment among its wave's entries.
  std::optional<std::size_t> find(const check::Moment& moment) const;

  std::map<WaveIndex, std::vector<Entry>> waves;
  /// Of all the waves of a workgroup, in an order that its barriers allow.
  std::map<WorkgroupIndex, std::vector<Touch>> touches;
  /// The findings of the replay, by their lines.
  std::set<std::pair<unsigned, unsigned>> found;
};

/// Options that replay only these workgroups, if the others cannot affect them.
check::Options narrowed(const replay::Outcome& outcome, check::Options options,
                        const std::set<WorkgroupIndex>& workgroups);

History record_history(const replay::Outcome& outcome, const check::Options& options,
                       const std::set<WorkgroupIndex>& workgroups);

}  // namespace inflight::cause
