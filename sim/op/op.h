#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "op/footprint.h"
#include "op/ids.h"
#include "op/registers.h"

namespace inflight {

/// One instruction of the input, however often it runs.
struct Site {
  std::uint32_t id = 0;  ///< Dense, from 0.
  unsigned line = 0;
  std::string_view mnemonic;
};

/// Work on one of the SIMD's pipes.
struct Compute {
  PipeId pipe{};
  std::uint32_t cycles = 1;  ///< For how long the pipe is taken.
  bool holds_wave = false;   ///< The wave is busy for all of them, not just for the first.
  bool jumps = false;        ///< A taken branch.
  /// Further work of the pipe, which a static schedule has hidden behind that of other pipes.
  std::uint32_t hidden_cycles = 0;

  bool operator==(const Compute&) const = default;
};

/// A semaphore, or a flag in global memory.
struct SyncVariable {
  enum class Kind : std::uint8_t {
    flag,
    semaphore,
    rendezvous,  ///< Used once: each party adds 1, and waits until all have.
  };
  Kind kind = Kind::flag;
  WorkgroupIndex owner = 0;  ///< Whose semaphore it is.
  std::uint64_t index = 0;   ///< A flag's address, or else a number.
  std::int64_t initial = 0;  ///< Its value before any signal.

  bool operator==(const SyncVariable&) const = default;
};

/// What a write stores, as far as that is known. Two writes of equal data need no order.
struct Contents {
  /// The bytes, in the order of their addresses.
  std::shared_ptr<const std::vector<std::uint8_t>> bytes;
  /// For a copy: 0 if its n-th source byte becomes its n-th destination byte, else a digest of how
  /// they pair up.
  std::uint64_t shuffle = 0;
  /// For data that is not known, a number for each byte that is equal only where the bytes are. A
  /// single number stands for all of them.
  std::shared_ptr<const std::vector<std::uint64_t>> terms = nullptr;

  bool operator==(const Contents&) const = default;
};

/// A phase barrier. It comes into being at its first use.
struct Barrier {
  /// Has every wave as a member, until the wave ends.
  static constexpr std::uint32_t kWorkgroup = 0;
  /// Has every workgroup of the cluster as a member, until the workgroup ends.
  static constexpr std::uint32_t kCluster = UINT32_MAX;

  std::uint32_t id = kWorkgroup;
  std::uint32_t members = 0;  ///< Arrivals a phase; 0 if this use does not say.
  std::int32_t arrived = 0;   ///< Arrivals that the first phase starts with.
  /// It is a word in a scratchpad that waiters poll, and every `init` starts it afresh.
  bool in_memory = false;
  bool of_cluster = false;  ///< The cluster owns it, rather than one workgroup.
  /// The workgroup that owns it, if not the issuer's. Others of its cluster can only arrive.
  std::optional<WorkgroupIndex> peer = std::nullopt;

  static constexpr Barrier for_cluster() { return {.id = kCluster, .of_cluster = true}; }

  bool operator==(const Barrier&) const = default;
};

/// A load, a store, a copy or an asynchronous matrix operation. The machine's row for `operation`
/// says how it completes.
struct Transfer {
  enum class Atomicity : std::uint8_t {
    plain,
    atomic,  ///< Does not conflict with other atomic accesses.
    signal,  ///< The same, and complete for whoever is ordered after its issue.
  };

  OperationId operation{};
  /// It starts nothing, and only adds footprints to the wave's latest transfer of this operation.
  bool extends = false;
  std::uint8_t weight = 1;  ///< By how much it raises its counter.
  Atomicity atomicity = Atomicity::plain;
  Footprint source = {};
  Footprint destination = {};
  Contents contents = {};
  /// A semaphore that gains the size in bytes, little by little, as the destination is written.
  std::optional<SyncVariable> done = std::nullopt;
  /// The same as the source is read. Without it, `done` frees the source too.
  std::optional<SyncVariable> sent = std::nullopt;
  /// What those semaphores gain, if it is not the size.
  std::optional<std::uint64_t> amount = std::nullopt;

  /// A barrier that is paid the size in bytes, and whose phase completes the transfer.
  std::optional<Barrier> barrier = std::nullopt;
  /// If not 0, its engine computes for this long, and does not copy.
  std::uint32_t cycles = 0;
  /// If not 0, the members of the cluster that each get the destination, and have their barrier
  /// paid.
  std::uint16_t multicast = 0;
  /// If not 0, it fills only this many of the registers that its Op writes. It reads the rest, and
  /// holds them until it is complete.
  std::uint16_t filled_registers = 0;
  /// Of its global side or, for cache maintenance, of what it writes back or invalidates.
  MemoryScope scope = MemoryScope::coherent;
  /// It must not be issued twice, as it would be if an earlier instruction were replayed.
  bool runs_once = false;
  /// Its lanes have taken no part in the wave's latest waits or signals. See Part.
  bool lags = false;
  /// It bypasses its engine's cache. That changes its time alone.
  bool is_uncached = false;

  bool is_copy() const { return !source.empty() && !destination.empty() && cycles == 0; }
  std::uint64_t bytes() const { return std::max(source.bytes(), destination.bytes()); }
  std::uint64_t signalled() const { return amount.value_or(bytes()); }
  bool operator==(const Transfer&) const = default;
};

/// Blocks until at most `count` of the wave's operations are outstanding on a counter.
struct Wait {
  CounterId counter{};
  std::uint32_t count = 0;
  /// A calling convention demands it, for the sake of code that is not replayed.
  bool is_convention = false;

  bool operator==(const Wait&) const = default;
};

/// On a counter of groups, makes one group of the wave's operations since its previous Commit.
struct Commit {
  CounterId counter{};

  bool operator==(const Commit&) const = default;
};

/// Makes the scratchpad accesses that the wave knows to be complete visible to other engines.
struct Fence {
  bool operator==(const Fence&) const = default;
};

/// The registers that the Op writes become other names for those that it reads. A compiler removes
/// such an instruction, so it takes no time and uses no value.
struct Alias {
  bool operator==(const Alias&) const = default;
};

/// Takes or gives back bytes of a scratchpad that must be allocated. Either counts as a write.
struct Allocate {
  OperationId operation{};
  Footprint bytes = {};
  bool frees = false;

  bool operator==(const Allocate&) const = default;
};

/// Counts towards a barrier's phase, without blocking. Observes the number of phases that
/// were complete before it.
struct Arrive {
  Barrier barrier = {};
  std::uint32_t count = 1;
  /// Happens only once the wave's latest transfer of this operation is complete.
  std::optional<OperationId> after = std::nullopt;
  bool sets_members = false;
  /// The phase also waits for this many more bytes from transfers; if negative, they have come.
  std::int32_t bytes = 0;
  bool drops = false;    ///< Later phases have `count` members fewer.
  bool releases = true;  ///< Those who see the phase learn what the wave knew.

  bool operator==(const Arrive&) const = default;
};

/// Blocks on a barrier. Observes the number of completed phases.
struct AwaitPhase {
  static constexpr unsigned kPeriod = 8;
  static constexpr std::uint8_t kOddCounts = 0b10101010;
  static constexpr std::uint8_t kEvenCounts = 0b01010101;

  Barrier barrier = {};
  /// Bit n lets the wave pass while the completed phases number n modulo kPeriod. With no bits,
  /// the wave passes once for each phase.
  std::uint8_t passing = 0;
  /// Registers that an earlier arrival has filled by the time the wave passes.
  RegisterRange delivers = {};
  /// It waits instead for the phase of the wave's own latest arrival, and cannot miss that.
  bool own_phase = false;

  bool passes(std::uint64_t completed) const { return (passing >> (completed % kPeriod) & 1) != 0; }
  bool operator==(const AwaitPhase&) const = default;
};

/// Changes a barrier or the wave's tie to it.
struct ManageBarrier {
  enum class Action : std::uint8_t {
    init,   ///< Must be ordered before every arrival.
    join,   ///< The wave hears only of phases that complete from now on.
    leave,  ///< Lowers the number of members for good.
    peek,   ///< Observes the number of completed phases, and learns what they prove.
    count,  ///< Observes that number, and learns nothing.
  };
  Barrier barrier = {};
  Action action = Action::init;

  bool operator==(const ManageBarrier&) const = default;
};

/// Changes a variable, without blocking unless it fetches.
struct Signal {
  enum class Update : std::uint8_t { add, set, min, max, bit_and, bit_or, bit_xor, swap_if_equal };

  SyncVariable variable = {};
  Update update = Update::add;
  std::int64_t value = 1;
  std::int64_t expected = 0;  ///< For swap_if_equal.
  bool fetches = false;       ///< Observes the old value, and learns what made it.
  bool closes = false;        ///< Changes nothing: the semaphore's life ends, so it must be zero.
  bool releases = true;       ///< Those who see it learn what the wave knew.
  bool acquires = true;  ///< Else what it fetches teaches nothing until the wave's next Acquire.

  bool operator==(const Signal&) const = default;
};

/// Blocks until a variable's value lies in a range. Observes the value.
struct AwaitValue {
  static constexpr std::int64_t kLowest = std::numeric_limits<std::int32_t>::min();
  static constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::max();

  SyncVariable variable = {};
  std::int64_t least = 0;
  std::int64_t most = kUnbounded;
  bool outside = false;  ///< Blocks until it lies outside the range instead.
  bool takes = false;    ///< Subtracts `least` on passing.
  bool acquires = true;  ///< As for a Signal.

  /// Whether some value from `low` to `high` lets the wave pass.
  bool passes(std::int64_t low, std::int64_t high) const {
    return outside ? low < least || high > most : high >= least && low <= most;
  }
  /// No value below this lets the wave pass.
  std::int64_t threshold() const {
    return outside ? std::numeric_limits<std::int64_t>::min() : least;
  }
  /// The value that a rising variable must reach or, if it can only pass by falling, a falling one.
  std::int64_t goal() const {
    if (outside) return most + 1;
    return least <= kLowest ? most : least;
  }
  bool operator==(const AwaitValue&) const = default;
};

/// Observes a variable's value without blocking, and learns what made it.
struct Peek {
  SyncVariable variable = {};
  bool acquires = true;  ///< As for a Signal.

  bool operator==(const Peek&) const = default;
};

/// The wave learns what made the values that it has observed without acquiring.
struct Acquire {
  bool operator==(const Acquire&) const = default;
};

/// Only some lanes learn what the wave does from here on. A transfer that `lags` is the others'.
struct Part {
  bool operator==(const Part&) const = default;
};

/// Whether the hardware sees to the registers that a counter guards, as it does at a wave's start.
/// While it does not, the code must wait on the counter. Setting it either way empties the counter.
struct Interlock {
  CounterId counter{};
  bool is_on = true;

  bool operator==(const Interlock&) const = default;
};

struct Sleep {
  std::uint32_t cycles = 0;
  bool reads_clock = false;  ///< In the model, it observes the cycle.

  bool operator==(const Sleep&) const = default;
};

/// The front end cannot tell what the wave does from here on. Its handlers throw this.
struct GiveUp {
  std::string reason;
  InputSet unknown = 0;  ///< What it would have to know.
  bool aborts = false;   ///< Nor would the chip go on: the kernel has failed an assertion.

  bool operator==(const GiveUp&) const = default;
};

/// The wave waits for all its counters, and ends.
struct End {
  bool operator==(const End&) const = default;
};

/// An Op that computes on a few registers in one issue slot and goes straight on, as most do, or an
/// Alias of a few. It is laid out so that handling it takes no loop.
struct CompactCompute {
  std::uint32_t site = 0;
  std::uint16_t cycles = 0;
  PipeId pipe{};
  bool is_alias = false;
  std::array<RegisterSlot, 4> reads{};
  std::array<RegisterSlot, 2> writes{};
};

/// One step of a wave, the same for every chip.
struct Op {
  using Action = std::variant<Compute, Transfer, Wait, Arrive, AwaitPhase, ManageBarrier, Signal,
                              AwaitValue, Peek, Sleep, GiveUp, End, Commit, Fence, Alias, Allocate,
                              Acquire, Part, Interlock>;

  const Site* site = nullptr;
  std::span<const RegisterRange> reads = {};
  /// A transfer fills them when it completes; anything else after its pipe's latency.
  std::span<const RegisterRange> writes = {};
  /// Nonzero if it uses only some of those, and these inputs decide which.
  InputSet unknown_registers = 0;
  /// A further effect of the previous Op's instruction: it takes no issue slot and is not counted.
  bool continues = false;
  /// It lives as long as the program and never changes, so its address stands for it.
  bool is_interned = false;
  std::optional<CompactCompute> compact = std::nullopt;
  Action action = {};

  /// Marks it as interned, and gives it a compact form if it has one. It must observe no value.
  void intern();
};

}  // namespace inflight
