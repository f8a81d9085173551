#include "frontend/amdgpu/sync/lds_barriers.h"

#include <fmt/core.h>

#include "frontend/amdgpu/memory/lane_data.h"
#include "frontend/simt/polls.h"

namespace inflight::amdgpu {
namespace {

using LdsBarrier = WorkgroupState::LdsBarrier;

constexpr unsigned kWordSize = 8;

/// The low dword holds the pending count, and above it a phase that counts down. The high dword
/// holds the count to reload.
class WordLayout {
 public:
  explicit WordLayout(const Wave& wave) : pending_bits_(wave.target().machine.sync.pending_bits) {}

  std::uint32_t pending(std::uint64_t word) const { return word & simt::low_bits(pending_bits_); }
  static std::uint32_t reload(std::uint64_t word) { return word >> 32 & 0xffff; }

  /// The word after `phases` have completed, with `pending` arrivals but one still to come.
  std::int64_t after(std::uint64_t initial, std::int64_t phases, std::uint32_t pending) const {
    const auto phase = static_cast<std::uint32_t>((initial >> pending_bits_) - phases);
    return static_cast<std::int64_t>((initial & ~simt::low_bits(32)) | phase << pending_bits_ |
                                     pending);
  }

 private:
  unsigned pending_bits_;
};

LdsBarrier& barrier_at(Wave& wave, Address address) {
  WorkgroupState& workgroup = wave.workgroup();
  if (const auto found = workgroup.lds_barriers.find(address);
      found != workgroup.lds_barriers.end()) {
    return found->second;
  }
  if (workgroup.unknown_arrival != 0) {
    throw GiveUp{fmt::format(
        "the descriptor at line {} is not known, and its copy may arrive at this barrier",
        workgroup.unknown_arrival)};
  }
  const state::Datum low = workgroup.lds.known.load(address, 4);
  const state::Datum high = workgroup.lds.known.load(address + 4, 4);
  if (address % kWordSize != 0 || !low.known || !high.known ||
      wave.inputs().has_placeholder(low.inputs | high.inputs)) {
    throw GiveUp{
        fmt::format("no known value has been stored to the barrier at LDS {:#x}", address)};
  }
  workgroup.lds.known.store(address, 4, {});
  const std::uint64_t word = low.bits | std::uint64_t{high.bits} << 32;
  const std::uint32_t reload = WordLayout::reload(word);
  const std::uint32_t id =
      wave.kernel().barriers().id_of(fmt::format("the barrier at LDS {:#x}", address),
                                     workgroup.lds_barrier_generations[address]++);
  const Barrier barrier{id, reload + 1,
                        static_cast<std::int32_t>(reload - WordLayout(wave).pending(word))};
  return workgroup.lds_barriers[address] = {barrier, word, barrier.arrived};
}

std::uint32_t pending_now(const LdsBarrier& state) {
  return state.barrier.members - 1 -
         static_cast<std::uint32_t>(state.arrivals % state.barrier.members);
}

/// AwaitPhase::passing, or 0 if the loop's test looks at anything but the phase.
std::uint8_t passing_phases(simt::PollProbe& probe, const WordLayout& layout, std::uint64_t word) {
  std::uint8_t passing = 0;
  for (unsigned phases = 0; phases < AwaitPhase::kPeriod; ++phases) {
    const bool exits = probe.exits(layout.after(word, phases, 0));
    if (phases < 2 && exits != probe.exits(layout.after(word, phases, 1))) return 0;
    passing |= (exits ? 1 : 0) << phases;
  }
  return passing == UINT8_MAX ? 0 : passing;
}

/// Returns false if the load is no poll of a phase.
bool poll_phase(Wave& wave, const LaneAccess& access, const Transfer& transfer,
                simt::PollProbe& probe) {
  const Address address = access.address[simt::first_lane(access.active)];
  const WorkgroupState& workgroup = wave.workgroup();
  const auto found = workgroup.lds_barriers.find(address);
  const std::uint64_t word = found != workgroup.lds_barriers.end()
                                 ? found->second.initial_word
                                 : workgroup.lds.known.load(address, 4).bits |
                                       std::uint64_t{workgroup.lds.known.load(address + 4, 4).bits}
                                           << 32;
  const WordLayout layout(wave);
  const std::uint8_t passing = passing_phases(probe, layout, word);
  if (passing == 0) return false;

  wave.emit(transfer);
  const LdsBarrier& state = barrier_at(wave, address);
  const std::uint32_t reload = WordLayout::reload(word);
  const auto finish =
      probe.finisher(access.active, layout.after(word, std::countr_one(passing), reload));
  wave.emit(AwaitPhase{state.barrier, passing},
            [=](std::int64_t phases) { finish(layout.after(word, phases, reload)); });
  return true;
}

Wave::Observer word_reader(Wave& wave, const LdsBarrier& state, LaneMask lanes) {
  return [&wave, state, lanes](std::int64_t phases) {
    wave.receive(
        lanes, Scalar::of(WordLayout(wave).after(state.initial_word, phases, pending_now(state))));
  };
}

}  // namespace

void arrive_at_lds_barrier(Wave& wave, Address address, std::uint32_t count, OperationId after,
                           LaneMask result_lanes) {
  LdsBarrier& state = barrier_at(wave, address);
  wave.emit(Arrive{state.barrier, count, after},
            result_lanes != 0 ? word_reader(wave, state, result_lanes) : nullptr);
  state.arrivals += count;
}

bool load_lds_barrier(Wave& wave, const LaneAccess& access, const Transfer& transfer) {
  if (access.size > kWordSize || transfer.source.bytes() != access.size || !access.is_uniform()) {
    return false;
  }
  const Address address = transfer.source.base;
  if (auto probe = simt::PollProbe::of(wave)) {
    if (address % kWordSize == 0 && poll_phase(wave, access, transfer, *probe)) {
      return true;
    }
    if (probe->target()) {
      throw GiveUp{"this loop polls a word of LDS that is not a barrier"};
    }
  }
  const auto found = wave.workgroup().lds_barriers.find(address);
  if (found == wave.workgroup().lds_barriers.end()) return false;
  wave.emit(transfer);
  wave.emit(ManageBarrier{found->second.barrier, ManageBarrier::Action::peek},
            word_reader(wave, found->second, access.active));
  return true;
}

void overwrite_lds_barriers(WorkgroupState& workgroup, const Footprint& bytes) {
  if (bytes.empty() || bytes.unknown != 0) return;
  std::erase_if(workgroup.lds_barriers, [&](const auto& entry) {
    return simt::touches(bytes, {entry.first, entry.first + kWordSize});
  });
}

}  // namespace inflight::amdgpu
