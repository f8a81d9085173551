#include <fmt/core.h>

#include <utility>

#include "frontend/amdgpu/address_map.h"
#include "frontend/amdgpu/memory/addressing.h"
#include "frontend/amdgpu/memory/lane_data.h"
#include "frontend/amdgpu/sync/lds_barriers.h"

namespace inflight::amdgpu {
namespace {

using Action = ManageBarrier::Action;
using simt::Role;

constexpr int kWorkgroupBarrier = -1;
constexpr int kClusterBarrier = -3;
constexpr int kLastNamedBarrier = 16;

int barrier_number(const Wave& wave, const Instruction& instruction) {
  const Operand& operand = instruction.in[0];
  const int number = static_cast<std::int16_t>(wave.require(
      wave.registers.read(operand), "the barrier", operand.is_register() ? 0x1f : 0xffff));
  if (number > wave.kernel().named_barriers() && number <= kLastNamedBarrier) {
    wave.launch().log.add(
        Remark::Level::assumption, "barrier", wave.site().line,
        fmt::format("named barrier {} is not allocated to the workgroup, so this does nothing",
                    number));
    return 0;
  }
  if (number == kClusterBarrier || (number >= kWorkgroupBarrier && number <= kLastNamedBarrier))
    return number;
  throw GiveUp{fmt::format("barrier {} is not one that kernels may use", number)};
}

std::uint32_t members_in_m0(const Wave& wave) {
  return wave.require(wave.registers.scalar(sgpr::kM0), "the member count", 0x7f0000) >> 16;
}

Barrier named_barrier(Wave& wave, std::uint32_t number) {
  const WorkgroupState::NamedBarrier& state = wave.workgroup().named_barriers[number];
  return {wave.kernel().barriers().id_of(fmt::format("named barrier {}", number), state.generation),
          state.members};
}

bool is_alone(const Wave& wave) { return wave.kernel().launch().waves == 1; }

void signal(Wave& wave, const Instruction& instruction, const Arrive& arrival) {
  wave.emit(arrival, [&wave, barrier = arrival.barrier,
                      tells = instruction.opcode->variant != 0](std::int64_t phase) {
    WorkgroupState& workgroup = wave.workgroup();
    std::int64_t& unsignalled = barrier.of_cluster ? *workgroup.unsignalled_cluster_phase
                                                   : workgroup.unsignalled_phase[barrier.id];
    const bool is_first = std::exchange(unsignalled, phase + 1) <= phase;
    // The cluster's barrier answers only the first.
    if (tells && (is_first || !barrier.of_cluster))
      wave.registers.set_scalar(sgpr::kScc, Scalar::of(is_first ? 1 : 0));
  });
}

void signal_named(Wave& wave, const Instruction& instruction, std::uint32_t number) {
  const auto members = instruction.in[0].is_register() ? members_in_m0(wave) : 0;

  WorkgroupState::NamedBarrier& state = wave.workgroup().named_barriers[number];
  state.used = true;
  if (members != 0) state.members = members;
  signal(wave, instruction, {.barrier = named_barrier(wave, number), .sets_members = members != 0});
}

/// The variant is 1 if it tells the wave whether it was the first.
void run_signal(Wave& wave, const Instruction& instruction) {
  const int number = barrier_number(wave, instruction);

  if (instruction.opcode->variant != 0) {
    if (number != kClusterBarrier) wave.registers.set_scalar(sgpr::kScc, Scalar::of(1));
    wave.emit(Transfer{.operation = wave.target().message});
    wave.awaits_first_signal = number;
  }
  if (number > 0) {
    signal_named(wave, instruction, static_cast<std::uint32_t>(number));
  } else if (number == kWorkgroupBarrier && !is_alone(wave)) {
    signal(wave, instruction, {});
  } else if (number == kClusterBarrier && wave.kernel().geometry().is_clustered()) {
    signal(wave, instruction, {.barrier = Barrier::for_cluster()});
  }
}

void run_wait(Wave& wave, const Instruction& instruction) {
  int number = barrier_number(wave, instruction);

  if (number >= 0) number = static_cast<int>(wave.joined_barrier);
  if (number == 0 || (number == kClusterBarrier && wave.kernel().launch().cluster == 1)) return;
  AwaitPhase await;
  if (number == kClusterBarrier) await.barrier = Barrier::for_cluster();
  if (number > 0) await.barrier = named_barrier(wave, wave.joined_barrier);
  if (wave.awaits_first_signal == number) {
    wave.awaits_first_signal.reset();
    await.delivers = {sgpr::kScc, 1};
  }
  if (number == kWorkgroupBarrier && is_alone(wave)) await.passing = UINT8_MAX;
  wave.emit(await);
}

void run_signal_and_wait(Wave& wave, const Instruction& /*instruction*/) {
  if (is_alone(wave)) return;
  wave.emit(Arrive{});
  wave.emit(AwaitPhase{});
}

void run_init(Wave& wave, const Instruction& instruction) {
  const int number = barrier_number(wave, instruction);
  if (number <= 0) return;
  const std::uint32_t members = members_in_m0(wave);
  WorkgroupState::NamedBarrier& state = wave.workgroup().named_barriers[number];
  const bool is_afresh = state.used || (state.members != 0 && state.members != members);
  state = {state.generation + (is_afresh ? 1 : 0), members};
  wave.emit(ManageBarrier{named_barrier(wave, number), Action::init});
}

void run_join(Wave& wave, const Instruction& instruction) {
  const int number = barrier_number(wave, instruction);
  if (number < 0) return;
  wave.joined_barrier = static_cast<std::uint32_t>(number);
  if (number > 0) wave.emit(ManageBarrier{named_barrier(wave, number), Action::join});
}

void run_leave(Wave& wave, const Instruction& /*instruction*/) {
  wave.registers.set_scalar(sgpr::kScc, Scalar::unknown(simt::Inputs::kData));
  wave.emit(Transfer{.operation = wave.target().message});
  const std::uint32_t number = std::exchange(wave.joined_barrier, 0);
  if (number == 0) return;
  wave.workgroup().named_barriers[number].used = true;
  wave.emit(ManageBarrier{named_barrier(wave, number), Action::leave});
}

/// The sum of the lanes' arrival counts: their data, or else 1 each.
std::optional<std::uint32_t> arrivals_of(const Wave& wave, const Operand& data, LaneMask lanes) {
  std::optional<std::uint32_t> sum = 0;
  simt::for_each_lane(lanes, [&](unsigned lane) {
    const auto count = data.is_present() ? lane_value(wave, data, 0, 4, lane) : 1;
    sum = sum && count ? std::optional<std::uint32_t>(*sum + *count) : std::nullopt;
  });
  return sum;
}

/// An arrival counts as a read: it races with the store that sets the word up, but not with polls.
template <OperationId Target::* kOperation>
void run_lds_arrive(Wave& wave, const Instruction& instruction) {
  const OperationId operation = wave.target().*kOperation;
  const Operand& data = instruction.in[kData];
  LaneAccess access = access_of(wave, instruction);
  if (access.unknown != 0 || !arrivals_of(wave, data, access.active)) {
    wave.give_up_for(access.unknown | inputs_of_data(wave, data), "the arrival");
  }
  confine_to_lds(wave, access);
  wave.emit(Transfer{.operation = operation,
                     .atomicity = Transfer::Atomicity::atomic,
                     .source = wave.kernel().footprints().of(access)});
  for_each_address(access, [&](Address address, LaneMask lanes) {
    arrive_at_lds_barrier(wave, address, *arrivals_of(wave, data, lanes), operation, lanes);
  });
}

}  // namespace

void add_barriers(OpcodeTable& table) {
  table.add("s_barrier", {.run = run_signal_and_wait, .role = Role::effect});
  table.add("s_barrier_signal", {run_signal, "s", Unit::control, 0, Role::effect});
  table.add("s_barrier_signal_isfirst",
            {run_signal, "s", Unit::control, kWritesScc, Role::effect, Flow::next, 1});
  table.add("s_barrier_wait", {run_wait, "s", Unit::control, 0, Role::effect});
  table.add("s_barrier_init", {run_init, "s", Unit::control, kReadsM0, Role::effect});
  table.add("s_barrier_join", {run_join, "s", Unit::control, 0, Role::effect});
  table.add("s_barrier_leave", {run_leave, "*", Unit::control, kWritesScc, Role::effect});

  Opcode arrive{.run = run_lds_arrive<&Target::ds>,
                .operands = "dax",
                .role = Role::effect,
                .memory = {.family = MemoryForm::Family::ds, .size = 8}};
  table.add("ds_atomic_barrier_arrive_rtn_b64", arrive);
  arrive.run = run_lds_arrive<&Target::async_load>;
  arrive.operands = "a";
  table.add("ds_atomic_async_barrier_arrive_b64", arrive);
}

}  // namespace inflight::amdgpu
