// Thread barriers and fences.

#include "frontend/ptx/async/barriers.h"

#include <fmt/core.h>

#include <set>

#include "frontend/ptx/exec/warp.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using namespace barrier_id;
using simt::Role;

const Operand& id_operand(const Instruction& instruction) {
  return instruction[instruction.has.red ? 1 : 0];
}

const Operand* count_operand(const Instruction& instruction) {
  const std::size_t with_count = instruction.has.red ? 4 : 2;
  return instruction.operands.size() == with_count ? &id_operand(instruction) + 1 : nullptr;
}

Barrier whole(const Warp& warp, std::uint32_t id) {
  const Launch& launch = warp.kernel().launch();
  if (id != kCluster) return {id, launch.waves};
  return {.id = id, .members = launch.waves * launch.cluster, .of_cluster = launch.cluster > 1};
}

Barrier named_barrier(const Warp& warp, const Instruction& instruction, unsigned lane) {
  const std::uint32_t number =
      warp.require_word(id_operand(instruction), lane, "the barrier") % kNamed;
  const Operand* const count = count_operand(instruction);
  if (count == nullptr) return whole(warp, kFirstWhole + number);
  const std::uint32_t threads = warp.require_word(*count, lane, "the barrier's size");
  if (threads == 0 || threads % kLanes != 0) {
    throw GiveUp{
        fmt::format("a barrier for {} threads is undefined: it must be a multiple of 32", threads)};
  }
  const bool is_whole =
      threads / kLanes == warp.kernel().launch().waves &&
      std::ranges::count(warp.kernel().whole_barriers(), kFirstWhole + number) > 0;
  return {(is_whole ? kFirstWhole : kFirstCounted) + number, threads / kLanes};
}

/// The rest of the warp stands at other barrier instructions, and arrives with these lanes.
void gather_other_paths(Warp& warp, const Barrier& barrier) {
  for (Paths::Path& path : warp.paths.waiting()) {
    const Instruction& theirs = warp.kernel().code()[path.position];
    if (theirs.run != warp.instruction().run ||
        theirs.has.arrive != warp.instruction().has.arrive || warp.instruction().has.red ||
        theirs.has.red || theirs.guard.is(Operand::Kind::reg) ||
        named_barrier(warp, theirs, simt::first_lane(path.lanes)).id != barrier.id) {
      throw GiveUp{"the lanes of one warp wait at different barriers"};
    }
    path.came_from = path.position++;
  }
}

void await_own_phase(Warp& warp, const Barrier& barrier) {
  warp.emit(AwaitPhase{.barrier = barrier, .own_phase = true});
  warp.history.synchronised_since_tensor_fence = true;
}

void run_named(Warp& warp, const Instruction& instruction) {
  const Barrier barrier = named_barrier(warp, instruction, warp.first_lane());
  gather_other_paths(warp, barrier);
  warp.lane_order.synchronise();
  warp.unused_loads.clear();
  warp.emit(Arrive{.barrier = barrier, .sets_members = barrier.id < kFirstWhole});
  if (!instruction.has.arrive) await_own_phase(warp, barrier);
  if (instruction.has.red) run_opaque(warp, instruction);
}

/// If it is relaxed, a fence before it does the releasing.
void run_cluster_arrive(Warp& warp, const Instruction& instruction) {
  const bool fenced = std::exchange(warp.history.fenced_since_arrival, false);
  warp.lane_order.synchronise();
  warp.unused_loads.clear();
  warp.emit(
      Arrive{.barrier = whole(warp, kCluster), .releases = !instruction.has.relaxed || fenced});
}

void run_cluster_wait(Warp& warp, const Instruction& /*instruction*/) {
  await_own_phase(warp, whole(warp, kCluster));
}

void run_proxy_fence(Warp& warp, const Instruction& /*instruction*/) {
  warp.lane_order.fence();
  warp.unused_loads.clear();
  warp.emit(Fence{});
}

void run_warp_barrier(Warp& warp, const Instruction& instruction) {
  const LaneMask members =
      warp.certain(warp.registers.read_lane(instruction[0], warp.first_lane())).value_or(kAllLanes);
  warp.lane_order.synchronise(members | ~warp.paths.live_lanes());
}

/// It both releases and acquires, unless it names only one of the two.
void run_memory_fence(Warp& warp, const Instruction& instruction) {
  const Qualifiers& has = instruction.has;
  if (has.release || !has.acquire) {
    warp.history.fenced_since_store =
        std::max(warp.history.fenced_since_store, std::optional(instruction.scope));
    warp.history.fenced_since_arrival = true;
  }
  if ((has.acquire || !has.release) && instruction.scope >= warp.history.read_scope) {
    warp.emit(instruction.op.action);
    warp.emit_beside(Acquire{});
  }
}

void decode_fence(Decoder& d) {
  const std::string_view proxy = d.has("proxy") ? d.word(2) : "";
  if (proxy.starts_with("async") && !d.has("global")) {
    d.use(run_proxy_fence, Role::effect, "");
  } else {
    d.use(proxy.empty() ? run_memory_fence : run_nothing, Role::quiet, "?as");
  }
}

}  // namespace

bool decode_barrier(Decoder& d) {
  if (is_one_of(d.name(), {"fence", "membar"})) {
    decode_fence(d);
    return true;
  }
  if (!is_one_of(d.name(), {"bar", "barrier"})) return false;
  if (d.has("warp")) {
    d.use(run_warp_barrier, Role::quiet, "s");
    return true;
  }
  if (d.has("cluster")) {
    d.use(d.has("arrive") ? run_cluster_arrive : run_cluster_wait, Role::effect, "");
  } else if (d.has("red")) {
    d.use(run_named, Role::effect, "dss?s");
  } else if (d.has("sync") || d.has("arrive")) {
    d.use(run_named, Role::effect, d.has("arrive") ? "ss" : "s?s");
  } else {
    return false;
  }
  d.instruction.gathers_lanes = true;
  return true;
}

std::vector<std::uint32_t> find_whole_barriers(const Code& code) {
  std::set<std::uint32_t> ids;
  for (const Instruction& instruction : code.instructions()) {
    if (instruction.run == run_cluster_arrive) ids.insert(kCluster);
    if (instruction.run != run_named || count_operand(instruction) != nullptr) continue;
    const std::optional<std::int64_t> number = code.constant(id_operand(instruction));
    for (std::uint32_t n = 0; n < kNamed; ++n) {
      if (static_cast<std::uint32_t>(number.value_or(n)) % kNamed == n) ids.insert(kFirstWhole + n);
    }
  }
  return {ids.begin(), ids.end()};
}

void leave_barriers(Warp& warp) {
  for (const std::uint32_t id : warp.kernel().whole_barriers()) {
    warp.emit_beside(ManageBarrier{whole(warp, id), ManageBarrier::Action::leave});
  }
}

std::string name_of_barrier(std::uint32_t id) {
  if (id >= kFirstInMemory) return fmt::format("the mbarrier at {:#x}", (id - kFirstInMemory) * 8);
  if (id == kPair) return "the tcgen05.alloc of the pair";
  if (id >= kFirstWarpgroup) return fmt::format("the wgmma of warpgroup {}", id - kFirstWarpgroup);
  if (id == kCluster) return "the cluster barrier";
  return id == Barrier::kWorkgroup ? "the workgroup"
                                   : fmt::format("barrier {}", (id - kFirstCounted) % kNamed);
}

}  // namespace inflight::ptx
