// Writes to shared memory of the cluster that pay an mbarrier there: st.async, red.async, and bulk
// copies from one shared memory to another.

#include "frontend/ptx/async/mbarriers.h"
#include "frontend/ptx/exec/lane_data.h"

namespace inflight::ptx {
namespace {

Transfer::Atomicity atomicity_in(const Instruction& instruction) {
  return instruction.is_atomic ? Transfer::Atomicity::atomic : Transfer::Atomicity::plain;
}

void run_async_store(Warp& warp, const Instruction& instruction) {
  const Target& target = warp.target();
  for (LaneMask left = warp.lanes(); left != 0;) {
    const Mbarrier mbarrier(warp, instruction[2], simt::first_lane(left));
    LaneMask alike = 0;
    for_each_lane(left, [&](unsigned lane) {
      alike |= LaneMask{Mbarrier(warp, instruction[2], lane).bytes == mbarrier.bytes} << lane;
    });
    const Reach reach = reach_of(warp, instruction[0], Space::shared,
                                 instruction.size * instruction.elements, alike);
    left &= ~reach.access.active;
    Transfer store{.operation = target.remote_store.value_or(target.bulk_load),
                   .atomicity = atomicity_in(instruction),
                   .destination = footprint_of(warp, reach),
                   .amount = std::uint64_t{reach.access.size} * std::popcount(reach.access.active)};
    if (instruction.is_atomic) {
      forget_bytes(warp, store.destination);
    } else {
      store.contents = store_lanes(warp, instruction[1], reach, store.destination);
    }
    emit_paying(warp, std::move(store), mbarrier);
  }
}

void run_shared_copy(Warp& warp, const Instruction& instruction) {
  warp.launch().guesses.copy_reached(warp.kernel().code().index_of(instruction));
  for_each_lane(warp.lanes(), [&](unsigned lane) {
    const std::uint32_t size = warp.require_word(instruction[2], lane, "the copy's size");
    const auto address = [&](std::size_t operand) {
      return shared_address(warp, instruction[operand], lane, "the copy's shared address");
    };
    Transfer copy{.operation = warp.target().bulk_load,
                  .atomicity = atomicity_in(instruction),
                  .source = shared_bytes_at(warp, address(1), size),
                  .destination =
                      shared_bytes_at(warp, address(0), size, peer_at(warp, instruction[0], lane))};
    simt::Scratchpad& theirs = warp.owner(copy.destination.peer).shared;
    theirs.inputs |= warp.workgroup().shared.inputs;
    instruction.is_atomic
        ? theirs.forget(copy.destination)
        : theirs.known.copy(warp.workgroup().shared.known, copy.source, copy.destination);
    emit_paying(warp, std::move(copy), Mbarrier(warp, instruction[3], lane));
  });
  warp.lane_order.start_operation(warp);
}

}  // namespace

bool decode_remote_write(Decoder& d) {
  Instruction& instruction = d.instruction;
  if (!d.has("async") || d.find("mbarrier::").empty()) return false;
  if (d.name() == "st" || d.name() == "red") {
    d.use(run_async_store, simt::Role::effect, "ava");
    instruction.space = Space::shared;
    instruction.size = type_bytes(d.type());
    instruction.elements = d.repeat('v');
    if (instruction.size == 0) throw TextError("a memory access needs a type");
  } else if (d.name() == "cp" && d.space(0) == Space::shared && d.space(1) == Space::shared) {
    d.use(run_shared_copy, simt::Role::copy, "aasa");
  } else {
    return false;
  }
  instruction.is_atomic = d.name() == "red" || d.has("reduce");
  return true;
}

}  // namespace inflight::ptx
