#include "model/unit/sequencer.h"

namespace inflight::model {
namespace {

[[gnu::always_inline]] inline void set_ready(Wave& wave, Cycle time) {
  for (const RegisterRange range : wave.op->writes) {
    Cycle* const ready = &wave.register_ready[range.first];
    if (range.count == 1) {
      *ready = time;
    } else {
      std::fill_n(ready, range.count, time);
    }
  }
}

}  // namespace

using Status = Sequencer::Status;

[[gnu::noinline]] Status Sequencer::execute(Wave& wave, Cycle limit) {
  const Op::Action& action = wave.op->action;
  const bool is_private =
      std::holds_alternative<Alias>(action) ||
      (path_.simds[wave.simd].waves() == 1 &&
       (std::holds_alternative<Compute>(action) || std::holds_alternative<Wait>(action)));
  if (wave.time > limit && !is_private) return Status::paused;
  return std::visit([&](const auto& any) { return this->on(wave, any); }, action);
}

[[gnu::noinline]] bool Sequencer::await_operands(Wave& wave) {
  Cycle ready = 0;
  for (const RegisterRange range : wave.op->reads) {
    for (unsigned number = range.first; number < range.end(); ++number) {
      ready = std::max(ready, wave.register_ready[number]);
    }
  }
  if (std::holds_alternative<Alias>(wave.op->action)) {
    set_ready(wave, ready);
    return true;
  }
  if (ready >= Wave::kFirstTicket) return false;
  stall(wave, ready, Cause::dependency);
  return true;
}

[[gnu::noinline]] bool Sequencer::redeem_operands(Wave& wave) {
  wave.held = Wave::Held::for_operands;
  for (const RegisterRange range : wave.op->reads) {
    for (unsigned number = range.first; number < range.end(); ++number) {
      Cycle& ready = wave.register_ready[number];
      if (ready < Wave::kFirstTicket) continue;
      const Cycle time = path_.transfers.redeem(wave, ready);
      if (time == kNever) return false;
      ready = time;
    }
  }
  wave.held = Wave::Held::no;
  return await_any_operands(wave);
}

TransferTracker::Hold Sequencer::hold_on(const Wave& wave) const {
  if (const auto* transfer = std::get_if<Transfer>(&wave.op->action))
    return path_.transfers.room_for(wave, *transfer);
  if (const auto* wait = std::get_if<Wait>(&wave.op->action))
    return {path_.counters.wait(wave.slot, *wait), Cause::wait,
            static_cast<std::uint8_t>(wait->counter)};
  return {path_.transfers.all_done(wave), Cause::drain};
}

[[gnu::always_inline]] inline bool Sequencer::sit_out(Wave& wave,
                                                      const TransferTracker::Hold& hold) {
  if (hold.until.done == kNever) {
    wave.held = Wave::Held::for_op;
    return false;
  }
  stall(wave, hold.until.done, hold.cause, hold.row, hold.until.issue);
  return true;
}

bool Sequencer::retry(Wave& wave, Cycle now) {
  if (wave.held == Wave::Held::for_operands) return redeem_operands(wave);
  TransferTracker::Hold hold = hold_on(wave);
  if (hold.until.done == kNever) return false;
  hold.until.done = std::max(hold.until.done, now);
  wave.held = Wave::Held::no;
  sit_out(wave, hold);
  if (std::holds_alternative<Wait>(wave.op->action)) retire(wave);
  return true;
}

[[gnu::always_inline]] inline void Sequencer::take_issue_slot(Wave& wave) {
  if (!wave.op->continues)
    stall(wave, path_.simds[wave.simd].take_issue_slot(wave.time), Cause::issue);
}

void Sequencer::issue(Wave& wave) {
  if (wave.op->continues) return;
  take_issue_slot(wave);
  ++wave.time;
  ++wave.issue_cycles;
}

Status Sequencer::on(Wave& wave, const Compute& compute) {
  take_issue_slot(wave);
  Simd& simd = path_.simds[wave.simd];
  stall(wave, simd.take_pipe(compute.pipe, compute.cycles, wave.time), Cause::pipe,
        static_cast<std::uint8_t>(compute.pipe));
  simd.add_hidden_work(compute.pipe, compute.hidden_cycles);
  set_ready(wave, simd.results_at(compute.pipe));
  if (wave.counts_results) count_result(wave, compute.pipe, wave.time);
  const Cycle taken = compute.holds_wave ? compute.cycles : 1;
  wave.time += taken;
  (compute.holds_wave ? wave.compute_cycles : wave.issue_cycles) += taken;
  if (compute.jumps) stall(wave, wave.time + machine_.unit.branch_latency, Cause::branch);
  return retire(wave);
}

[[gnu::noinline]] void Sequencer::count_result(Wave& wave, PipeId pipe, Cycle start) {
  if (const auto queue = machine_.pipes[pipe].also_holds)
    path_.counters.hold(
        wave.slot, machine_.queues[*queue].counter,
        {path_.simds[wave.simd].results_at(pipe), {wave.op->site, start, wave.index}});
}

Status Sequencer::on(Wave& wave, const Interlock& interlock) {
  issue(wave);
  path_.counters.set(wave.slot, interlock);
  wave.counts_results |=
      machine_.counters[interlock.counter].guard == Machine::Counter::Guard::results;
  return retire(wave);
}

Status Sequencer::on(Wave& wave, const Transfer& transfer) {
  if (transfer.extends) return retire(wave);
  if (const auto hold = path_.transfers.room_for(wave, transfer); hold.until.done > wave.time) {
    return sit_out(wave, hold) ? Status::running : Status::blocked;
  }
  issue(wave);
  const Cycle next_message = path_.inbox.next_time();
  const Cycle horizon = path_.inbox.horizon();
  set_ready(wave, path_.transfers.issue(wave, transfer));
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  if (const double share = machine_.engines[operation.engine].issue_share;
      share > 0 && transfer.cycles != 0)
    path_.simds[wave.simd].share_registers(wave.time, transfer.cycles, share);
  const Cycle further = operation.issue_cycles - 1;
  wave.time += further;
  wave.issue_cycles += further;
  retire(wave);
  const bool limit_stands =
      path_.inbox.next_time() == next_message && path_.inbox.horizon() == horizon;
  return limit_stands ? Status::running : Status::needs_limit;
}

Status Sequencer::on(Wave& wave, const Commit& commit) {
  issue(wave);
  path_.counters.commit(wave.slot, commit.counter, wave.issue());
  return retire(wave);
}

Status Sequencer::on(Wave& wave, const Fence& /*fence*/) {
  issue(wave);
  stall(wave, wave.time + machine_.sync.fence_latency, Cause::dependency);
  return retire(wave);
}

Status Sequencer::on(Wave& wave, const Acquire& /*acquire*/) {
  issue(wave);
  return retire(wave);
}

Status Sequencer::on(Wave& wave, const Allocate& allocate) {
  issue(wave);
  const EngineId engine = machine_.operations[allocate.operation].engine;
  stall(wave, wave.time + machine_.engines[engine].latency, Cause::dependency);
  return retire(wave);
}

Status Sequencer::on(Wave& wave, const Wait& wait) {
  issue(wave);
  const TransferTracker::Hold hold{path_.counters.wait(wave.slot, wait), Cause::wait,
                                   static_cast<std::uint8_t>(wait.counter)};
  return sit_out(wave, hold) ? retire(wave) : Status::blocked;
}

Status Sequencer::on(Wave& wave, const Arrive& arrival) {
  issue(wave);
  wave.stream->observe(
      static_cast<std::int64_t>(path_.barriers.note_arrival(wave, arrival.barrier)));
  arrival.after ? path_.transfers.arrive_after(wave, arrival)
                : path_.barriers.arrive(wave, arrival);
  retire(wave);
  return Status::paused;  // the arrival may have given the unit something earlier to do
}

Status Sequencer::on(Wave& wave, const AwaitPhase& await) {
  issue(wave);
  path_.barriers.await(wave, await);
  return Status::blocked;
}

Status Sequencer::on(Wave& wave, const ManageBarrier& manage) {
  issue(wave);
  const std::uint64_t phases = path_.barriers.manage(wave, manage);
  if (manage.action == ManageBarrier::Action::peek || manage.action == ManageBarrier::Action::count)
    wave.stream->observe(static_cast<std::int64_t>(phases));
  retire(wave);
  return Status::paused;
}

Status Sequencer::on(Wave& wave, const Signal& signal) {
  if (signal.closes) return retire(wave);
  if (signal.fetches) return ask_hub(wave);
  issue(wave);
  const bool is_remote = signal.variable.kind == SyncVariable::Kind::semaphore &&
                         signal.variable.owner != wave.workgroup;
  const Cycle trip = machine_.sync.flag_latency +
                     (is_remote ? path_.links.latency(wave.workgroup, signal.variable.owner) : 0);
  path_.hub.signal(wave.time + trip, path_.unit, signal, wave.issue());
  return retire(wave);
}

Status Sequencer::ask_hub(Wave& wave) {
  issue(wave);
  path_.inbox.expect(wave.time, path_.hub.notice(*wave.op));
  path_.hub.serve(path_.unit, wave);
  return Status::blocked;
}

Status Sequencer::on(Wave& wave, const Sleep& sleep) {
  issue(wave);
  if (sleep.reads_clock) wave.stream->observe(static_cast<std::int64_t>(wave.time));
  stall(wave, wave.time + sleep.cycles, Cause::sleep);
  return retire(wave);
}

Status Sequencer::on(Wave& wave, const End& /*end*/) {
  if (const auto hold = hold_on(wave); hold.until.done > wave.time) {
    return sit_out(wave, hold) ? Status::running : Status::blocked;
  }
  issue(wave);
  path_.barriers.manage(wave, {.action = ManageBarrier::Action::leave});
  listener_.on(WaveSpan{wave.index, wave.begin, wave.time, wave.issue_cycles, wave.compute_cycles,
                        path_.counters.fills(wave.slot), path_.transfers.queue_fills(wave)});
  return Status::ended;
}

void Sequencer::unblock(Wave& wave, Cycle time, std::int64_t value, const Issue& by) {
  const Op::Action& action = wave.op->action;
  const auto* await = std::get_if<AwaitValue>(&action);
  Cause cause = std::holds_alternative<AwaitPhase>(action) ? Cause::barrier : Cause::flag;
  if (await != nullptr && await->variable.kind == SyncVariable::Kind::semaphore)
    cause = Cause::semaphore;
  if (await != nullptr && await->variable.kind == SyncVariable::Kind::rendezvous)
    cause = Cause::barrier;
  stall(wave, time, cause, 0, by);
  wave.stream->observe(value);
  retire(wave);
}

}  // namespace inflight::model
