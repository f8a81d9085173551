#include "check/shadow/held_registers.h"

#include <algorithm>

namespace inflight::check {

void HeldRegisters::set(const Interlock& interlock, WaveOrder& wave) {
  for (const QueueId queue : machine_.queues.ids()) {
    if (machine_.queues[queue].counter == interlock.counter) wave.drain(queue);
  }
  const std::uint64_t bit = std::uint64_t{1} << index_of(interlock.counter);
  unlocked_ = interlock.is_on ? unlocked_ & ~bit : unlocked_ | bit;
  counts_results_ = std::ranges::any_of(machine_.pipes, [&](const Machine::Pipe& pipe) {
    return pipe.also_holds && guard_of(*pipe.also_holds) != Guard::none;
  });
  if (!holds_.empty()) return;
  holds_.resize(registers_);
  is_held_ = RegisterTable<std::uint8_t>(registers_);
}

HeldRegisters::Guard HeldRegisters::guard_of(QueueId queue) const {
  const CounterId counter = machine_.queues[queue].counter;
  return is_unlocked(counter) ? machine_.counters[counter].guard : Guard::none;
}

bool HeldRegisters::spares(QueueId queue, OperationId operation) const {
  return (machine_.counters[machine_.queues[queue].counter].spared >> index_of(operation) & 1) != 0;
}

void HeldRegisters::use(const Op& op, WaveOrder& wave, Judge& judge) {
  const auto* const transfer = std::get_if<Transfer>(&op.action);
  if (transfer != nullptr && !transfer->extends) prepare(op, *transfer, wave, judge);
  const auto touch_all = [&](std::span<const RegisterRange> ranges, bool overwrites) {
    for (const RegisterRange range : ranges) {
      for (unsigned number = range.first; number < range.end(); ++number) {
        if (is_held_[number] != 0) touch(op, number, overwrites, wave, judge);
      }
    }
  };
  if (transfer != nullptr && counts_results_) touch_all(op.reads, false);
  if (!op.continues) touch_all(op.writes, true);

  const auto* const compute = counts_results_ ? std::get_if<Compute>(&op.action) : nullptr;
  const auto queue = compute != nullptr ? machine_.pipes[compute->pipe].also_holds : std::nullopt;
  if (!queue) return;
  wave.make_room(*queue, 1);
  Hold hold{.site = op.site,
            .step = wave.now().epoch,
            .released = wave.issue(*queue, {}),
            .queue = *queue};
  keep(op.reads, hold);
  hold.is_result = true;
  keep(op.writes, hold);
}

void HeldRegisters::prepare(const Op& op, const Transfer& transfer, WaveOrder& wave, Judge& judge) {
  for (const QueueId queue : machine_.operations[transfer.operation].also_holds) {
    if (guard_of(queue) == Guard::none) continue;
    wave.make_room(queue, 1);
    if (guard_of(queue) != Guard::replay || !replayable_) continue;
    // The hardware never replays two kinds of instruction together.
    if (replayable_->queue != queue) wave.drain(replayable_->queue);
    if (transfer.runs_once) is_safe(*replayable_, {*op.site}, wave, judge);
  }
}

void HeldRegisters::take(const Op& op, const Access& access, WaveOrder& wave) {
  const Machine::Operation& operation = machine_.operations[access.operation];
  std::optional<Stamp> translated;
  for (const QueueId queue : operation.also_holds) {
    const Stamp released = wave.issue(queue, {});
    const Hold hold{op.site,  access.step,
                    released, operation.queue ? std::optional(access.done) : std::nullopt,
                    queue,    access.operation,
                    false,    translated};
    if (machine_.counters[machine_.queues[queue].counter].guard == Guard::replay)
      translated = released;
    if (guard_of(queue) == Guard::none) continue;
    if (spares(queue, access.operation)) {
      if (replayable_ && replayable_->queue != queue) replayable_.reset();
      continue;
    }
    if (guard_of(queue) == Guard::replay) replayable_ = hold;
    keep(op.reads, hold);
  }
}

void HeldRegisters::touch(const Op& op, unsigned number, bool overwrites, WaveOrder& wave,
                          Judge& judge) {
  const auto* const transfer = std::get_if<Transfer>(&op.action);
  const auto is_settled = [&](const Hold& hold) {
    const Guard guard = guard_of(hold.queue);
    if (guard == Guard::none || (hold.translated && wave.clock().covers(*hold.translated)))
      return true;
    if (!overwrites && !hold.is_result) return false;
    // The pipes still wait for one another, and a new result is no sooner than the old.
    if (guard == Guard::results && transfer == nullptr) return hold.is_result;
    if (guard == Guard::results && spares(hold.queue, transfer->operation)) return false;
    // An engine that keeps its order reads the old value before it brings a new one.
    if (transfer != nullptr && machine_.queues[hold.queue].in_order &&
        std::ranges::count(machine_.operations[transfer->operation].also_holds, hold.queue) > 0) {
      if (guard == Guard::replay) wave.clock().learn(hold.released);
      return true;
    }
    return is_safe(hold, {*op.site, number, overwrites, hold.is_result}, wave, judge) || overwrites;
  };
  auto& holds = holds_[number];
  holds.erase(std::remove_if(holds.begin(), holds.end(), is_settled), holds.end());
  is_held_[number] = holds.empty() ? 0 : 1;
}

bool HeldRegisters::is_safe(const Hold& hold, const HeldUse& use, const WaveOrder& wave,
                            Judge& judge) const {
  const Access held{.done = hold.released,
                    .site = hold.site,
                    .wave = wave.index(),
                    .step = hold.step,
                    .operation = hold.operation,
                    .held_on = hold.queue};
  std::optional<Access> whole;
  if (hold.complete)
    whole = {.done = *hold.complete,
             .site = hold.site,
             .wave = wave.index(),
             .step = hold.step,
             .operation = hold.operation};
  return judge.held_register(held, whole, use, wave);
}

void HeldRegisters::keep(std::span<const RegisterRange> ranges, const Hold& hold) {
  const unsigned lowest = guard_of(hold.queue) == Guard::replay ? 0 : RegisterRange::kFirstVector;
  for (const RegisterRange range : ranges) {
    for (unsigned number = std::max<unsigned>(range.first, lowest); number < range.end();
         ++number) {
      auto& holds = holds_[number];
      const auto older = std::ranges::find_if(holds, [&](const Hold& other) {
        return other.queue == hold.queue && other.is_result == hold.is_result;
      });
      older == holds.end() ? holds.push_back(hold) : void(*older = hold);
      is_held_[number] = 1;
    }
  }
}

}  // namespace inflight::check
