#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "op/ids.h"

namespace inflight {

/// A chip, as docs/configs.md describes it. Times are cycles, and rates bytes a cycle.
struct Machine {
  struct Unit {
    std::uint32_t simds = 0;
    std::uint32_t wave_size = 0;
    std::uint32_t waves_per_simd = 0;
    std::uint32_t max_workgroups = 0;
    std::uint32_t max_workgroup_waves = 0;
    std::uint32_t vector_registers = 0;
    std::uint32_t register_step = 0;
    std::uint32_t issue_width = 0;
    Cycle branch_latency = 0;
    /// Where a compiler runs the pipes side by side: the share of the others' work that the busiest
    /// does not hide.
    double unhidden_work = 0;
    /// The bytes a cycle at which vectors that fit no register are stored and loaded again; 0 if
    /// that is free.
    double spill_bandwidth = 0;
  };

  enum class QueueId : std::uint8_t {};

  struct Pipe {
    std::string name;
    std::uint32_t cycles = 0;
    Cycle latency = 0;
    std::map<std::string, double, std::less<>> flops;  ///< A cycle, by operand type.
    /// Where its instructions are counted until they have written their results.
    std::optional<QueueId> also_holds = std::nullopt;
    /// Of a systolic array: its side, and the rows that could stream through while it loads
    /// weights.
    std::uint32_t width = 0;
    std::uint32_t weight_rows = 0;
  };

  struct Space {
    std::string name;
    std::uint64_t size = 0;
    std::uint64_t step = 1;
    std::uint32_t banks = 0;
    std::uint32_t bank_width = 0;
    std::uint32_t ports = 1;
    /// If not 0, it is a grid of 4-byte cells, stored column by column, with this many lanes.
    std::uint32_t lanes = 0;
    bool needs_allocation = false;
    bool has_fill_port = false;     ///< Copies from memory write through a port of their own.
    bool is_conflict_free = false;  ///< No key sets this. It shows what bank conflicts cost.
  };

  struct Counter {
    /// Which registers a wait on it makes safe, once its interlock is off.
    enum class Guard : std::uint8_t {
      none,
      replay,   ///< All that an instruction reads, since it may be issued again.
      sources,  ///< The vector registers that a transfer reads.
      results,  ///< The vector registers of a pipe's instruction, against transfers.
    };

    std::string name;
    std::uint32_t max = 0;
    /// If set, it falls this long after issue and guards no data.
    std::optional<Cycle> hold;
    bool counts_groups = false;
    /// No instruction waits on it: its operations are seen to complete only by arrivals after them.
    bool barrier_only = false;
    /// This many neighbouring waves issue its operations together, and a wait covers them all.
    std::uint32_t shared_by = 1;
    Cycle latency = 0;  ///< From a commit until a wait can see the group complete.
    /// The counter of its operations' reads, which a wait on this one covers as well.
    std::optional<CounterId> implies = std::nullopt;
    Guard guard = Guard::none;
    /// The operations that raise it, but whose registers are safe anyway. Bit n is operation n.
    std::uint64_t spared = 0;
  };

  struct Engine {
    /// What the engine keeps of the global memory that it reads.
    struct Cache {
      std::uint64_t size = 0;
      std::uint32_t line = 0;
      Cycle latency = 0;
      /// What the resident workgroups take of this scratchpad comes out of the size.
      std::optional<SpaceId> shares = std::nullopt;
    };

    std::string name;
    std::uint32_t count = 0;
    std::uint32_t queue_depth = 0;
    double bandwidth = 0;
    Cycle latency = 0;
    Cycle interval = 0;
    /// If set, a wave cannot issue while the engine has more than this much work before it.
    std::optional<Cycle> backlog = std::nullopt;
    double write_bandwidth = 0;  ///< Towards global memory, if that differs.
    /// If set, a transfer leaves its queues this long after the engine has sent its last request,
    /// and not when it completes.
    std::optional<Cycle> acknowledgement = std::nullopt;
    std::optional<std::uint32_t> simd_queue_depth = std::nullopt;
    /// While it computes, the share of the cycles in which it keeps its SIMD from issuing.
    double issue_share = 0;
    std::optional<Cache> cache = std::nullopt;
  };

  /// A set of a wave's operations that complete in the order of their issue, or else one operation
  /// that promises no order.
  struct Queue {
    CounterId counter{};
    bool in_order = false;
  };

  struct Operation {
    std::string name;
    EngineId engine{};
    /// Without one, it completes by semaphore, or else hardware makes its consumers wait.
    std::optional<QueueId> queue;
    /// Its places on counters that fall before it is complete.
    boost::container::small_vector<QueueId, 2> also_holds;
    /// The read of its source completes on its own, as this operation.
    std::optional<OperationId> reads_as;
    std::string noun;        ///< What findings call it, if not a load, store or copy.
    bool own_lanes = false;  ///< It reaches only the lanes of its SIMD's share of a grid.
    Cycle issue_cycles = 1;
    /// The cache of a unit that it goes through, or that it maintains. Empty if none can go stale.
    std::string cache;
    bool invalidates = false;
    bool writes_back = false;
  };

  /// What it means when two conflicting accesses have no wait between them.
  struct Rule {
    enum class Scope : std::uint8_t {
      wave,      ///< One wave issues both.
      barrier,   ///< Two waves of a workgroup do, and the later knows that the earlier was issued.
      unfenced,  ///< The earlier is known to be complete, but no Fence lies between the two.
      drained,   ///< A `through` operation came after the earlier, and is known to be complete.
    };
    /// A `silent` rule is a warning that has to be asked for.
    enum class Outcome : std::uint8_t { ordered, silent, warning, error };
    enum class Extent : std::uint8_t { any, same_bytes };

    std::string name;
    std::optional<SpaceId> space;  ///< Registers, if there is none.
    Scope scope = Scope::wave;
    std::uint64_t earlier = 0;  ///< Bit n stands for operation n.
    std::uint64_t later = 0;
    Outcome outcome = Outcome::ordered;
    Extent extent = Extent::any;
    /// What is ordered behind the later access is ordered behind the earlier one too.
    bool transitive = false;
    OperationId through{};
  };

  /// One level. Its size and rates are those of all its instances together.
  struct Cache {
    static constexpr std::size_t kMaxLevels = 4;

    std::string name;
    std::uint32_t instances = 1;  ///< Unit n uses instance n modulo this.
    std::uint64_t size = 0;
    std::uint32_t line = 0;
    double bandwidth = 0;
    Cycle latency = 0;
    Cycle write_latency = 0;
    /// If not 0, what the cache's arrays deliver. Reads of one line that come within
    /// `merge_window` of one another need them only once.
    double array_bandwidth = 0;
    Cycle merge_window = 0;
    double write_bandwidth = 0;
    /// If set, it takes no request while it has more than this much work before it.
    std::optional<Cycle> backlog = std::nullopt;
    bool always_hits = false;
    /// It keeps what is written until that is evicted, rather than passing it on at once.
    bool writes_back = false;
  };

  struct Memory {
    double bandwidth = 0;
    Cycle latency = 0;
    Cycle load_latency = 0;
    /// The mean of a random further latency for each piece of a read, when idle and at full load.
    Cycle jitter = 0;
    Cycle loaded_jitter = 0;
    std::optional<Cycle> backlog = std::nullopt;  ///< As a cache's.
  };

  struct Link {
    double bandwidth = 0;  ///< 0 if the chip has none.
    Cycle latency = 0;
    double receive_bandwidth = 0;  ///< Of one workgroup, from all senders; 0 if that is no limit.
    /// Of the torus that the devices form; 0 if each sender has a link to each receiver.
    std::uint32_t dimensions = 0;
  };

  struct Dispatch {
    /// Clusters go round this many groups of units. Unit n is in group n modulo this.
    std::uint32_t partitions = 1;
    Cycle latency = 0;  ///< From the end of a workgroup to the start of the next in its place.
    /// What a profiler counts besides the waves' own time: once, and for each workgroup.
    Cycle launch = 0;
    double interval = 0;
  };

  /// A scatter that a unit's workers compute on its own memory.
  struct Scatter {
    /// In a worker's cycles: once, for each index in its share, and for each other index.
    struct Cost {
      Cycle setup = 0;
      Cycle hit = 0;
      Cycle miss = 0;
    };
    std::uint32_t workers = 0;
    std::map<std::string, Cost, std::less<>> costs;  ///< By reduction.
  };

  /// A second kind of unit, with one wave on each SIMD.
  struct Coprocessor {
    std::uint32_t units = 0;  ///< 0 if the chip has none.
    std::uint32_t simds = 0;
  };

  struct Sync {
    Cycle barrier_latency = 0;
    Cycle flag_latency = 0;
    Cycle cluster_latency = 0;
    std::uint32_t pending_bits = 0;
    Cycle arrival_interval = 0;
    Cycle memory_barrier_latency = 0;
    Cycle poll_latency = 0;
    Cycle fence_latency = 0;
    /// A store needs a write-back, or this scope, to be seen from this far.
    MemoryScope write_back_scope = MemoryScope::coherent;
  };

  std::string name;
  std::string description;
  std::string isa;
  bool validated = false;
  /// The mean error of its times against measured ones, in percent; 0 if there are none.
  double error = 0;
  double clock_hz = 0;
  /// The shares by which the clock falls: once matrix pipes are in use, and further when all are
  /// busy all the time.
  double clock_step = 0;
  double clock_droop = 0;
  /// The cycles of a kernel by which half of that further fall has come about.
  double clock_ramp = 0;
  std::uint32_t units = 0;
  Unit unit;
  IdVector<PipeId, Pipe> pipes;
  IdVector<SpaceId, Space> spaces;  ///< The first is global memory.
  IdVector<CounterId, Counter> counters;
  IdVector<EngineId, Engine> engines;
  IdVector<QueueId, Queue> queues;
  IdVector<OperationId, Operation> operations;
  std::vector<Rule> rules;
  /// The operation that rules take the end of a wave to be, if the chip has one named `exit`.
  std::optional<OperationId> exit;
  std::vector<Cache> caches;  ///< The nearest to the units comes first.
  Memory memory;
  Link link;
  Dispatch dispatch;
  Scatter scatter;
  Sync sync;
  Coprocessor coprocessor;
  /// For each operand that a compiler pipelines behind the kernel's back.
  std::uint32_t window_buffers = 0;

  /// The chip with the coprocessor's units in place of its own.
  Machine as_coprocessor() const;

  /// The level of that name, or null.
  const Cache* l2() const;
  std::optional<CounterId> counter_of(OperationId operation) const;
  /// The first rule for two accesses, or null.
  const Rule* rule_for(std::optional<SpaceId> space, Rule::Scope scope, OperationId earlier,
                       OperationId later) const;
};

using QueueId = Machine::QueueId;

template <typename Id, typename Row>
std::optional<Id> find_named(const IdVector<Id, Row>& rows, std::string_view name) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows.at(i).name == name) return static_cast<Id>(i);
  }
  return std::nullopt;
}

template <typename Rows>
std::vector<std::string> names_of(const Rows& rows) {
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const auto& row : rows) names.emplace_back(row.name);
  return names;
}

[[noreturn]] void fail_missing_row(std::string_view what, std::string_view name,
                                   const std::vector<std::string>& names);

/// Throws TextError if there is no such row.
template <typename Id, typename Row>
Id require_named(const IdVector<Id, Row>& rows, std::string_view what, std::string_view name) {
  const std::optional<Id> id = find_named(rows, name);
  if (!id) fail_missing_row(what, name, names_of(rows));
  return *id;
}

}  // namespace inflight
