#include "frontend/simt/flags.h"

#include <fmt/format.h>

#include "frontend/simt/polls.h"
#include "state/sync_variables.h"

namespace inflight::simt {
namespace {

using Flag = GlobalMemory::Flag;

InputSet data_inputs(const Wave& wave, const LaneAccess& access) {
  return wave.launch().kernel.arguments().data_inputs(access.address[first_lane(access.active)]);
}

void lose(Flag& flag) {
  flag.lost = true;
  if (flag.watched) throw GiveUp{"this writes an unknown value to a flag that a wave waits on"};
}

/// An atomic in a loop polls if the tries that fail leave the word as it was.
std::optional<AwaitValue> atomic_poll(Wave& wave, const LaneAccess& access) {
  if (!access.is_uniform()) return std::nullopt;
  const auto update = wave.flag_update(first_lane(access.active));
  auto probe = update && update->signal.fetches ? PollProbe::of(wave) : std::nullopt;
  const auto target = probe ? probe->target() : std::nullopt;
  if (!target || state::updated(target->spins, update->signal) != target->spins)
    return std::nullopt;
  return target->await;
}

void emit_await(Wave& wave, const LaneAccess& access, AwaitValue await, Flag* flag,
                Wave::Observer observer = {}) {
  if (flag == nullptr) {
    throw GiveUp{fmt::format("{}: the poll at line {} depends on its flag's value",
                             wave.inputs().remedy(data_inputs(wave, access)), wave.site().line)};
  }
  if (flag->lost) throw GiveUp{"this polls a flag to which an unknown value has been written"};
  flag->watched = true;
  await.variable = flag->variable;
  await.acquires = wave.acquires();
  wave.emit(await, std::move(observer));
}

void emit_signal(Wave& wave, Wave::FlagUpdate update, Flag& flag, unsigned lane) {
  update.signal.variable = flag.variable;
  update.signal.acquires = wave.acquires();
  update.signal.fetches |= update.most != INT64_MAX;
  wave.emit(update.signal, [&wave, &flag, update, lane](std::int64_t old) {
    flag.lost |= old < update.least || old > update.most;
    wave.receive(LaneMask{1} << lane, Scalar::of(old));
  });
}

}  // namespace

bool load_flags(Wave& wave, const LaneAccess& access, Transfer transfer) {
  const bool is_plain = transfer.atomicity == Transfer::Atomicity::plain;
  if (access.size > kWidestFlag || (is_plain && !access.is_uniform())) return false;
  auto probe = PollProbe::of(wave);
  std::optional<PollTarget> target;
  if (probe) target = probe->target();
  if (is_plain) {
    if (!target || !probe->only_spins(target->spins)) return false;
    wave.launch().kernel.plain_flags.insert(transfer.source.base);
    transfer.atomicity = Transfer::Atomicity::atomic;
  }
  if (target) transfer.scope = std::max(transfer.scope, probe->invalidated_scope());
  GlobalMemory& memory = wave.launch().memory;
  if (!target && !access.is_uniform() && !memory.has_flag_in(transfer.source)) return false;
  wave.receive(access.active, Scalar::unknown(data_inputs(wave, access)));
  wave.emit(transfer);
  for_each_address(access, [&](Address address, LaneMask lanes) {
    Flag* const flag = memory.flag(address, access.size);
    if (target) {
      emit_await(wave, access, target->await, flag, probe->finisher(lanes, target->spins));
    } else if (flag != nullptr && !flag->lost) {
      wave.emit(Peek{flag->variable, wave.acquires()}, wave.receiver(lanes));
    }
  });
  return true;
}

void update_flags(Wave& wave, const LaneAccess& access, Transfer transfer) {
  GlobalMemory& memory = wave.launch().memory;
  if (is_plain_flag(wave, transfer.destination)) transfer.atomicity = Transfer::Atomicity::atomic;
  const bool makes_flags = transfer.atomicity != Transfer::Atomicity::plain;
  const std::optional<AwaitValue> poll = atomic_poll(wave, access);
  std::vector<std::tuple<unsigned, Flag*, std::optional<Wave::FlagUpdate>>> updates;
  for_each_lane(access.active, [&](unsigned lane) {
    const auto update = access.size <= kWidestFlag ? wave.flag_update(lane) : std::nullopt;
    Flag* const flag = update && makes_flags ? memory.flag(access.address[lane], access.size)
                                             : memory.find_flag(access.address[lane]);
    if (flag != nullptr) updates.emplace_back(lane, flag, update);
    if (flag != nullptr && update && makes_flags) transfer.atomicity = Transfer::Atomicity::signal;
  });
  memory.known().forget(transfer.destination);
  wave.receive(access.active, Scalar::unknown(data_inputs(wave, access)));
  wave.emit(transfer);
  if (poll)
    emit_await(wave, access, *poll, updates.empty() ? nullptr : std::get<Flag*>(updates.front()));
  for (const auto& [lane, flag, update] : updates) {
    if (!flag->lost) update ? emit_signal(wave, *update, *flag, lane) : lose(*flag);
  }
  if (access.size > kWidestFlag) lose_flags(wave, transfer.destination);
}

bool is_plain_flag(const Wave& wave, const Footprint& bytes) {
  return bytes.bytes() <= kWidestFlag && wave.launch().kernel.plain_flags.contains(bytes.base);
}

void lose_flags(Wave& wave, const Footprint& bytes) {
  for (Flag* const flag : wave.launch().memory.flags_in(bytes)) lose(*flag);
}

}  // namespace inflight::simt
