#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string_view>
#include <vector>

#include "op/op.h"

namespace inflight {

/// What the text of one function says of its transfers and waits, on every path through it. A
/// replay shows what a wait does guard; this shows what else it could.
struct Outline {
  /// Bit n stands for queue n.
  using Queues = std::uint64_t;
  enum Memory : std::uint8_t { kNoMemory = 0, kScratchpad = 1, kGlobal = 2, kAnyMemory = 3 };

  struct Queue {
    CounterId counter{};
    /// Another counter, whose waits cover it too.
    std::optional<CounterId> implied_by = std::nullopt;
    bool in_order = false;
    bool counts_groups = false;
    /// A wait on it frees registers, and completes no access.
    bool guards_registers = false;
  };

  enum class Role : std::uint8_t {
    plain,
    barrier,   ///< Hands what is complete to other waves of the launch.
    signal,    ///< May tell anyone that the wave's accesses to global memory are complete.
    handover,  ///< Code that the replay does not connect with this one may rely on anything.
  };

  struct Step {
    unsigned line = 0;
    /// A branch's first is the one when it is not taken.
    boost::container::small_vector<std::uint32_t, 2> successors = {};
    bool branches = false;
    Role role = Role::plain;
    /// What a step that is not plain stands for, or one that must complete: "a release".
    std::string_view purpose = {};
    boost::container::small_vector<Wait, 1> waits = {};

    Queues issues = 0;  ///< Those in which it may be outstanding.
    Queues counts = 0;  ///< Those whose counts it is sure to raise.
    /// Those that must be empty of its wave's operations. The check sees to that where it runs.
    Queues drains = 0;
    /// Its completion means something that is not checked, as that of a write-back does.
    bool must_complete = false;

    boost::container::small_vector<RegisterRange, 4> reads = {};
    boost::container::small_vector<RegisterRange, 2> writes = {};
    std::uint8_t loads = kNoMemory;
    std::uint8_t stores = kNoMemory;
    bool is_copy = false;
    bool is_scalar = false;   ///< It reaches global memory by a path of its own.
    bool is_generic = false;  ///< Its address decides which counter its result waits for.
    /// It may read its registers until it completes, or until a step frees them.
    bool holds_sources = false;
    bool frees_sources = false;
  };

  std::vector<Queue> queues = {};
  /// The first is the entry.
  std::vector<Step> steps = {};
  bool lacks_other_waves = false;  ///< The launch has one a workgroup, and the code allows more.
  bool assumes_addresses = false;
  /// Someone whom the check does not follow may rely on global accesses that precede a barrier.
  bool barriers_publish = false;
};

}  // namespace inflight
