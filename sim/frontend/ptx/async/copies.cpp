// cp.async and its bulk and tensor forms, with their groups.

#include <numeric>

#include "frontend/ptx/async/mbarriers.h"
#include "frontend/ptx/async/tensor_map.h"
#include "frontend/ptx/exec/lane_data.h"
#include "state/phase_counter.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;
using simt::Role;

void note_copy(Warp& warp, const Footprint& source) {
  warp.launch().guesses.copy_reached(warp.kernel().code().index_of(warp.instruction()));
  if (!source.empty() && source.space == SpaceId::global) {
    warp.workgroup().shared.inputs |= warp.kernel().arguments().data_inputs(source.base);
  }
}

void run_lane_copy(Warp& warp, const Instruction& instruction) {
  const Reach to = reach_of(warp, instruction[0], Space::shared, instruction.size, warp.lanes());
  Reach from = reach_of(warp, instruction[1], Space::global, instruction.size, warp.lanes());
  shorten_source(warp, instruction, from.access);
  const Footprint destination = footprint_of(warp, to);
  const Footprint source = footprint_of(warp, from);
  forget_bytes(warp, destination);
  const state::KnownMemory& memory = warp.launch().memory.known();
  if (!source.empty() && (source.unknown | destination.unknown) == 0 &&
      memory.may_hold(source.base, source.end())) {
    simt::copy_lanes(memory, from.access, warp.workgroup().shared.known, to.access);
  }
  note_copy(warp, source);
  warp.lane_order.forget(destination);
  warp.lane_order.forget(source);
  warp.lane_copies.add({&instruction.site,
                        Transfer::Atomicity::plain,
                        {from.access, source},
                        {to.access, destination}});
  warp.emit(Transfer{.operation = warp.target().async_load,
                     .source = source,
                     .destination = destination,
                     .contents = {.shuffle = simt::shuffle_digest(from.access, to.access)}});
}

struct BulkSides {
  Footprint global;
  Footprint shared;
  Footprint map = {};
  /// What an mbarrier is paid, if that is not the size in shared memory.
  std::optional<std::uint64_t> amount = std::nullopt;
};

BulkSides sides_of(Warp& warp, const Instruction& instruction, unsigned lane, bool loads) {
  const Operand& global = instruction[loads ? 1 : 0];
  const Address shared =
      shared_address(warp, instruction[loads ? 0 : 1], lane, "the copy's shared address");
  const auto peer = peer_at(warp, instruction[loads ? 0 : 1], lane);
  if (instruction.has.tensor) {
    const TensorBox box = read_box(warp, global, lane);
    return {box.global, shared_bytes_at(warp, shared, box.bytes, peer), box.map,
            box.moved != box.bytes ? std::optional(box.moved) : std::nullopt};
  }
  const std::uint32_t size = warp.require_word(instruction[2], lane, "the copy's size");
  return {global_bytes(warp, global_address(warp, global, lane), size),
          shared_bytes_at(warp, shared, size, peer)};
}

/// Of each pair that gets the bytes, one workgroup is told: the one whose rank has the parity of
/// the named mbarrier's.
void emit_for_pairs(Warp& warp, const Transfer& copy, const Mbarrier& named) {
  const WorkgroupIndex first = warp.workgroup().cluster->front().index;
  const std::uint32_t parity = warp.owner(named.bytes.peer).rank() & 1;
  state::for_each_destination(copy, first, [&](Transfer one) {
    Footprint place = named.bytes;
    place.peer = first + (warp.owner(one.destination.peer).rank() & ~1U) + parity;
    one.multicast = 0;
    emit_paying(warp, std::move(one), Mbarrier(warp, place));
  });
}

void run_bulk_load(Warp& warp, const Instruction& instruction) {
  const bool is_tensor = instruction.has.tensor;
  const std::size_t barrier = is_tensor ? 2 : 3;
  for_each_lane(warp.lanes(), [&](unsigned lane) {
    const auto [source, destination, map, amount] = sides_of(warp, instruction, lane, true);
    Transfer copy{.operation = warp.target().bulk_load,
                  .source = source,
                  .destination = destination,
                  .amount = amount};
    const auto land = [&](const Transfer& one) {
      simt::Scratchpad& shared = warp.owner(one.destination.peer).shared;
      shared.inputs |= warp.kernel().arguments().data_inputs(one.source.base);
      is_tensor || one.source.unknown != 0
          ? shared.forget(one.destination)
          : shared.known.copy(warp.launch().memory.known(), one.source, one.destination);
    };
    if (instruction.has.multicast) {
      copy.multicast = multicast_mask(warp, instruction[barrier + 1], lane);
      state::for_each_destination(copy, warp.workgroup().cluster->front().index, land);
    } else {
      land(copy);
    }
    note_copy(warp, source);
    const Mbarrier mbarrier(warp, instruction[barrier], lane);
    if (!map.empty())
      warp.emit_beside(Transfer{.operation = copy.operation,
                                .extends = true,
                                .source = map,
                                .barrier = mbarrier.barrier});
    instruction.has.pair&& copy.multicast != 0 ? emit_for_pairs(warp, copy, mbarrier)
                                               : emit_paying(warp, std::move(copy), mbarrier);
  });
  warp.lane_order.start_operation(warp);
}

void run_bulk_store(Warp& warp, const Instruction& instruction) {
  for_each_lane(warp.lanes(), [&](unsigned lane) {
    const auto [destination, source, map, amount] = sides_of(warp, instruction, lane, false);
    forget_bytes(warp, destination);
    note_copy(warp, source);
    const auto atomicity =
        instruction.is_atomic ? Transfer::Atomicity::atomic : Transfer::Atomicity::plain;
    warp.bulk_stores.add({&instruction.site, atomicity, {lane, source}, {lane, destination}});
    warp.emit(Transfer{.operation = warp.target().bulk_store,
                       .atomicity = atomicity,
                       .source = source,
                       .destination = destination});
    if (!map.empty())
      warp.emit_beside(
          Transfer{.operation = warp.target().bulk_store_read, .extends = true, .source = map});
  });
  warp.lane_order.start_operation(warp);
}

std::uint32_t groups_left(const Instruction& instruction) {
  return instruction.operands.empty() ? 0 : static_cast<std::uint32_t>(instruction[0].value);
}

void run_commit(Warp& warp, const Instruction& /*instruction*/) {
  warp.lane_copies.commit(warp, warp.target().async_load);
}

/// With no operand it is wait_all, which commits first.
void run_wait(Warp& warp, const Instruction& instruction) {
  if (instruction.operands.empty()) run_commit(warp, instruction);
  warp.lane_copies.wait(warp, warp.target().async_load, groups_left(instruction), false);
}

void run_bulk_commit(Warp& warp, const Instruction& /*instruction*/) {
  warp.bulk_stores.commit(warp, warp.target().bulk_store);
}

void run_bulk_wait(Warp& warp, const Instruction& instruction) {
  warp.bulk_stores.wait(warp, warp.target().bulk_store, groups_left(instruction),
                        instruction.has.read);
}

void decode_lane_copy(Decoder& d) {
  Instruction& instruction = d.instruction;
  instruction.has.source_size = instruction.operands.size() > (d.has("L2::cache_hint") ? 4 : 3);
  d.use(run_lane_copy, Role::copy, "aas?ss");
  instruction.size = static_cast<std::uint32_t>(instruction[2].value);
  if (instruction.size != 4 && instruction.size != 8 && instruction.size != 16) {
    throw TextError("cp.async copies 4, 8 or 16 bytes");
  }
}

void decode_bulk(Decoder& d) {
  Instruction& instruction = d.instruction;
  const bool is_tensor = d.has("tensor");
  const bool multicasts = d.has("multicast::cluster");
  for (const std::string_view form : {"im2col", "tile::", "cp_mask"}) {
    if (const std::string_view found = d.find(form); !found.empty()) return d.refuse(found);
  }
  if (d.space(0) == Space::shared && d.space(1) == Space::global && !d.has("reduce")) {
    d.use(run_bulk_load, Role::copy,
          std::string(is_tensor ? "aaa" : "aasa") + (multicasts ? "s?s" : "?s"));
  } else if (d.space(0) == Space::global && d.space(1) == Space::shared) {
    d.use(run_bulk_store, Role::copy, is_tensor ? "aa?s" : "aas?s");
    instruction.is_atomic = d.has("reduce");
  } else {
    return d.refuse("this form of bulk copy");
  }
}

}  // namespace

bool decode_copy(Decoder& d) {
  if (d.name() != "cp" || !d.has("async")) return false;
  const bool is_bulk = d.has("bulk");
  if (d.has("prefetch")) {
    d.use(run_nothing, Role::quiet, "a?***");
  } else if (d.has("commit_group")) {
    d.use(is_bulk ? run_bulk_commit : run_commit, Role::effect, "");
  } else if (d.has("wait_group")) {
    d.use(is_bulk ? run_bulk_wait : run_wait, Role::effect, "n");
  } else if (d.has("wait_all")) {
    d.use(run_wait, Role::effect, "");
  } else {
    is_bulk ? decode_bulk(d) : decode_lane_copy(d);
  }
  return true;
}

}  // namespace inflight::ptx
