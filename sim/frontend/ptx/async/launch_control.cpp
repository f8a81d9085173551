// clusterlaunchcontrol, with which a cluster takes over the work of one that has not started. The
// answer is 16 opaque bytes. Here they are the first workgroup's x, y and z, and then 1 for
// success.

#include "frontend/ptx/async/mbarriers.h"
#include "frontend/ptx/exec/addressing.h"

namespace inflight::ptx {
namespace {

constexpr unsigned kSuccessWord = 3;

std::array<std::uint32_t, 4> cancel_next(Warp& warp) {
  const Kernel& kernel = warp.kernel();
  WorkgroupState& first = warp.workgroup().cluster->front();
  const std::uint64_t next =
      first.index + std::uint64_t{++first.cancellations} * kernel.starting_workgroups().value_or(0);
  if (next >= kernel.launch().workgroups) return {};
  const Dim3 place = kernel.geometry().position_of(static_cast<WorkgroupIndex>(next));
  return {place[0], place[1], place[2], 1};
}

void run_try_cancel(Warp& warp, const Instruction& instruction) {
  for_each_lane(warp.lanes(), [&](unsigned lane) {
    const std::array<std::uint32_t, 4> answer = cancel_next(warp);
    const Address address = shared_address(warp, instruction[0], lane, "the answer's address");
    const Target& target = warp.target();
    Transfer write{.operation = target.remote_store.value_or(target.bulk_load),
                   .destination = shared_bytes_at(warp, address, sizeof answer)};
    if (instruction.has.multicast)
      write.multicast = static_cast<std::uint16_t>(simt::low_bits(warp.kernel().launch().cluster));
    for (WorkgroupState& member : *warp.workgroup().cluster) {
      if (!instruction.has.multicast && &member != &warp.workgroup()) continue;
      for (std::size_t i = 0; i < answer.size(); ++i)
        member.shared.known.store(address + 4 * i, 4, {answer[i], true});
    }
    emit_paying(warp, std::move(write), Mbarrier(warp, instruction[1], lane));
  });
}

/// Instruction::size is the first word of the answer that is wanted.
void run_query(Warp& warp, const Instruction& instruction) {
  const Operand& result = instruction[0];
  const std::span<const Operand> targets =
      result.parts.empty() ? std::span<const Operand>(&result, 1) : result.parts;
  for (unsigned i = 0; i < targets.size(); ++i) {
    Row spare;
    warp.registers.write(
        targets[i], 0, warp.lanes(),
        warp.registers.read(instruction[1], instruction.size + i, warp.lanes(), spare));
  }
}

}  // namespace

bool decode_launch_control(Decoder& d) {
  if (d.name() != "clusterlaunchcontrol") return false;
  if (d.has("try_cancel")) {
    d.use(run_try_cancel, simt::Role::effect, "aa");
    d.instruction.has.multicast = d.has("multicast::cluster::all");
    return true;
  }
  d.use(run_query, simt::Role::quiet, "ds");
  d.instruction.size = d.has("is_canceled")          ? kSuccessWord
                       : d.has("get_first_ctaid::z") ? 2
                       : d.has("get_first_ctaid::y") ? 1
                                                     : 0;
  return true;
}

}  // namespace inflight::ptx
