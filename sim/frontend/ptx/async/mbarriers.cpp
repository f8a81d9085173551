#include "frontend/ptx/async/mbarriers.h"

#include <fmt/core.h>

#include "frontend/ptx/async/barriers.h"
#include "frontend/ptx/exec/lane_data.h"
#include "frontend/ptx/kinds.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;
using Level = Remark::Level;
using simt::Role;

constexpr std::uint32_t kLargestCount = (1 << 20) - 1;

Footprint bytes_of(const Warp& warp, const Operand& address, unsigned lane) {
  const Address at = shared_address(warp, address, lane, "the mbarrier's address");
  if (at % 8 != 0) throw GiveUp{fmt::format("the mbarrier at {:#x} is not aligned to 8 bytes", at)};
  return shared_bytes_at(warp, at, 8, peer_at(warp, address, lane));
}

Barrier barrier_in(const Footprint& bytes) {
  return {.id = barrier_id::kFirstInMemory + static_cast<std::uint32_t>(bytes.base / 8),
          .in_memory = true,
          .peer = bytes.peer};
}

std::uint32_t require_count(const Warp& warp, const Operand& operand, unsigned lane,
                            std::uint32_t least) {
  const std::uint32_t count = warp.require_word(operand, lane, "the mbarrier's count");
  if (count < least || count > kLargestCount) {
    throw GiveUp{fmt::format("an mbarrier count of {} is out of range", count)};
  }
  return count;
}

/// Calls `visit` for each set of lanes whose sources are all equal.
template <typename Visit>
void for_each_alike(const Warp& warp, const Visit& visit) {
  const Instruction& instruction = warp.instruction();
  for (LaneMask left = warp.lanes(); left != 0;) {
    const unsigned first = simt::first_lane(left);
    LaneMask alike = left;
    for (std::size_t i = instruction.writes_first_operand ? 1 : 0; i < instruction.operands.size();
         ++i) {
      for_each_register(instruction[i], [&](const Operand& reg) {
        Row spare;
        const Lanes value = warp.registers.read(reg, 0, left, spare);
        std::uint32_t differing = 0;
        for (unsigned lane = 0; lane < kLanes; ++lane)
          differing |= value.bits[lane] ^ value.bits[first];
        if (differing != 0) {
          for_each_lane(alike, [&](unsigned lane) {
            alike &= ~(LaneMask{value.bits[lane] != value.bits[first]} << lane);
          });
        }
        alike &= has_lane(value.known, first) ? value.known : left;
      });
    }
    visit(first, alike);
    left &= ~alike;
  }
}

void run_init(Warp& warp, const Instruction& instruction) {
  for_each_alike(warp, [&](unsigned lane, LaneMask /*alike*/) {
    const Footprint bytes = bytes_of(warp, instruction[0], lane);
    if (std::exchange(warp.workgroup().mbarriers[bytes.base], true)) {
      warp.remark(Level::warning, kind::kBarrierReinit.name,
                  "this initialises an mbarrier that is still valid; the ISA asks for "
                  "mbarrier.inval first");
    }
    forget_bytes(warp, bytes);
    Barrier barrier = barrier_in(bytes);
    barrier.members = require_count(warp, instruction[1], lane, 1);
    warp.emit_beside(
        Transfer{.operation = warp.target().barrier_use, .extends = true, .destination = bytes});
    warp.emit(ManageBarrier{barrier, ManageBarrier::Action::init});
  });
}

void run_invalidate(Warp& warp, const Instruction& instruction) {
  for_each_alike(warp, [&](unsigned lane, LaneMask /*alike*/) {
    const Footprint bytes = bytes_of(warp, instruction[0], lane);
    warp.workgroup().mbarriers[bytes.base] = false;
    warp.emit(Transfer{.operation = warp.target().barrier_end, .destination = bytes});
  });
}

/// Also expect_tx and complete_tx, which are arrivals that count for nothing.
void run_arrive(Warp& warp, const Instruction& instruction) {
  const std::size_t address = instruction.writes_first_operand ? 1 : 0;
  const bool has_amount = instruction.operands.size() > address + 1;
  const bool counts_bytes = instruction.has.expect_tx || instruction.has.complete_tx;
  const bool releases =
      instruction.writes_first_operand &&
      (std::exchange(warp.history.fenced_since_arrival, false) || !instruction.has.relaxed);
  if (releases) {
    warp.unused_loads.signal(warp);
    warp.lane_order.release(warp);
  }

  for_each_alike(warp, [&](unsigned lane, LaneMask alike) {
    const Mbarrier mbarrier(warp, instruction[address], lane);
    const auto threads = static_cast<std::uint32_t>(std::popcount(alike));
    const std::uint32_t amount =
        threads * (has_amount
                       ? require_count(warp, instruction[address + 1], lane, counts_bytes ? 0 : 1)
                       : 1);
    Arrive arrival{.barrier = mbarrier.barrier,
                   .count = amount,
                   .drops = instruction.has.arrive_drop,
                   .releases = releases};
    if (counts_bytes) {
      arrival.count = instruction.writes_first_operand ? threads : 0;
      arrival.bytes = static_cast<std::int32_t>(amount) * (instruction.has.complete_tx ? -1 : 1);
    }
    warp.emit_beside(mbarrier.access(warp.target().barrier_use));
    // The token of an arrival is the number of its phase.
    warp.emit(arrival, instruction.writes_first_operand ? warp.receiver(alike) : nullptr);
  });
}

/// Without `.noinc` the arrival does not count, and only holds the phase open.
void run_arrive_after_copies(Warp& warp, const Instruction& instruction) {
  const OperationId copies = warp.target().async_load;
  for_each_alike(warp, [&](unsigned lane, LaneMask alike) {
    const Mbarrier mbarrier(warp, instruction[0], lane);
    Arrive arrival{.barrier = mbarrier.barrier,
                   .count = static_cast<std::uint32_t>(std::popcount(alike)),
                   .after = copies};
    if (!instruction.has.noinc) {
      warp.emit_beside(
          Arrive{.barrier = mbarrier.barrier, .count = 0, .bytes = 1, .releases = false});
      arrival.count = 0;
      arrival.bytes = -1;
    }
    warp.emit_beside(mbarrier.access(copies));
    // The arrival covers the copies so far and no later ones, so they must form a group.
    warp.lane_copies.close(warp, copies);
    warp.emit(arrival);
  });
  warp.lane_copies.hand_to_barrier(warp, copies);
}

std::uint8_t passing_phases(const Warp& warp, unsigned lane) {
  const std::uint64_t parity =
      warp.require(warp.instruction()[2], lane, "the phase that is waited for");
  return parity % 2 == 0 ? AwaitPhase::kOddCounts : AwaitPhase::kEvenCounts;
}

}  // namespace

Mbarrier::Mbarrier(const Warp& warp, const Operand& address, unsigned lane)
    : Mbarrier(warp, bytes_of(warp, address, lane)) {}

Mbarrier::Mbarrier(const Warp& warp, const Footprint& place)
    : bytes(place), barrier(barrier_in(bytes)) {
  const auto& known = warp.owner(bytes.peer).mbarriers;
  const auto state = known.find(bytes.base);
  if (state != known.end() && state->second) return;
  warp.remark(
      Level::error, "barrier-misuse",
      fmt::format("{} is used {}", name_of_barrier(barrier.id),
                  state == known.end() ? "before it is initialised" : "after it is invalidated"));
}

std::uint16_t multicast_mask(const Warp& warp, const Operand& mask, unsigned lane) {
  const auto members = static_cast<std::uint16_t>(warp.require(mask, lane, "the mask"));
  const std::uint32_t cluster = warp.kernel().launch().cluster;
  if (members != 0 && members >> cluster == 0) return members;
  throw GiveUp{fmt::format(
      "give --cluster: the multicast at line {} has the mask {:#b}, and the cluster has {}",
      warp.site().line, members, counted(cluster, "workgroup"))};
}

void emit_paying(Warp& warp, Transfer copy, const Mbarrier& mbarrier) {
  Transfer payment = mbarrier.access(copy.operation);
  payment.barrier = copy.barrier = mbarrier.barrier;
  payment.multicast = copy.multicast;
  warp.emit_beside(std::move(payment));
  warp.emit(std::move(copy));
}

void run_test_wait(Warp& warp, const Instruction& instruction) {
  warp.lane_order.acquire(warp);
  for_each_alike(warp, [&](unsigned lane, LaneMask alike) {
    const Mbarrier mbarrier(warp, instruction[1], lane);
    if (mbarrier.barrier.peer)
      throw GiveUp{"a wait on the mbarrier of another workgroup is undefined"};
    Transfer poll = mbarrier.access(warp.target().barrier_use);
    std::swap(poll.source, poll.destination);
    warp.emit_beside(std::move(poll));
    const AwaitPhase await{mbarrier.barrier, passing_phases(warp, lane)};
    if (!instruction.blocks) {
      // After a peek, the wait is wanted only if it would pass at once.
      warp.emit(ManageBarrier{mbarrier.barrier, ManageBarrier::Action::count},
                [&warp, await, alike](std::int64_t phases) {
                  warp.receive(alike, Scalar::of(await.passes(phases) ? 1 : 0));
                  if (!await.passes(phases)) warp.skip_op();
                });
    }
    warp.emit(await);
  });
  if (instruction.blocks) warp.registers.fill(instruction[0], warp.lanes(), Scalar::of(1));
  if (instruction.lacks_acquire) {
    warp.remark(Level::incomplete, kind::kRelaxedWait.name,
                "this wait is relaxed, and no acquiring fence comes before the next load; what it "
                "leaves unordered is not checked");
  }
  warp.history.synchronised_since_tensor_fence = true;
}

bool decode_mbarrier(Decoder& d) {
  Instruction& instruction = d.instruction;
  if (d.name() == "cp" && d.word(2) == "mbarrier") {
    d.use(run_arrive_after_copies, Role::effect, "a");
    return true;
  }
  if (d.name() != "mbarrier") return false;
  const std::string_view verb = d.word(1);
  if (verb == "init") {
    d.use(run_init, Role::effect, "as");
  } else if (verb == "inval") {
    d.use(run_invalidate, Role::effect, "a");
  } else if (is_one_of(verb, {"arrive", "arrive_drop"})) {
    d.use(run_arrive, Role::effect, d.has("expect_tx") ? "das" : "da?s");
  } else if (is_one_of(verb, {"expect_tx", "complete_tx"})) {
    d.use(run_arrive, Role::effect, "as");
  } else if (is_one_of(verb, {"try_wait", "test_wait"})) {
    d.use(run_test_wait, Role::effect, "das?s");
    if (!instruction[0].is(Kind::reg)) d.refuse("a wait with more than one result");
  } else {
    d.refuse("this use of an mbarrier");
  }
  return true;
}

}  // namespace inflight::ptx
