#include "model/unit/sequencer.h"

#include "model/unit/dma_engine.h"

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

[[gnu::noinline]] void Sequencer::await_operands(Wave& wave) {
  Cycle ready = 0;
  for (const RegisterRange range : wave.op->reads) {
    for (unsigned number = range.first; number < range.end(); ++number) {
      ready = std::max(ready, wave.register_ready[number]);
    }
  }
  if (std::holds_alternative<Alias>(wave.op->action)) {
    set_ready(wave, ready);
  } else {
    stall(wave, ready, Cause::dependency);
  }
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
    path_.counters.hold(wave.slot, *queue, start,
                        {path_.simds[wave.simd].results_at(pipe), wave.op->site});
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
  if (const auto hold = path_.counters.room_for(wave.slot, transfer); hold.until.done > wave.time) {
    stall(wave, hold.until.done, hold.cause, hold.row, hold.until.site);
    return Status::running;
  }
  const Machine::Operation& operation = machine_.operations[transfer.operation];
  const auto& engines = path_.engines[operation.engine];
  DmaEngine& engine = *engines[wave.simd % engines.size()];
  if (engine.accepts_at() > wave.time) {
    stall(wave, engine.accepts_at(), Cause::queue_full,
          static_cast<std::uint8_t>(operation.engine));
    return Status::running;
  }
  issue(wave);
  const Cycle now = wave.time;
  const Site& site = *wave.op->site;
  const bool is_in_cluster = reaches_into_cluster(wave, transfer.source) ||
                             reaches_into_cluster(wave, transfer.destination);
  DmaEngine::Times times = engine.submit(transfer, wave.simd, now, is_in_cluster);
  // An arrival at another's barrier pays for the trip itself.
  if (is_in_cluster && !transfer.barrier) times.done += machine_.sync.cluster_latency;
  const Cycle done = path_.counters.issue(wave.slot, transfer, now, {times.done, &site});
  set_ready(wave, operation.queue ? 0 : done);
  if (operation.reads_as) {
    // The engine reads no faster than the destination accepts.
    path_.counters.note_source_read(wave.slot, transfer, now, {times.done, &site});
  }
  if (transfer.barrier) {
    const auto pay = [&](const Transfer& one) {
      path_.barriers.arrive(done, wave, state::payment_by(one), site);
    };
    transfer.multicast == 0
        ? pay(transfer)
        : state::for_each_destination(transfer, launch_.first_in_cluster(wave.workgroup), pay);
  }

  const auto amount = static_cast<std::int64_t>(transfer.signalled());
  if (transfer.done) path_.hub.signal(done, {.variable = *transfer.done, .value = amount}, site);
  if (transfer.sent)
    path_.hub.signal(times.source_read, {.variable = *transfer.sent, .value = amount}, site);
  listener_.on(Flight{wave.index, path_.unit, now, done, &site, transfer.operation,
                      transfer.bytes(), transfer.is_copy()});
  wave.time += operation.issue_cycles - 1;
  wave.issue_cycles += operation.issue_cycles - 1;
  retire(wave);
  return transfer.barrier ? Status::paused : Status::running;
}

bool Sequencer::reaches_into_cluster(const Wave& wave, const Footprint& bytes) const {
  return bytes.peer && launch_.cluster > 1 &&
         launch_.first_in_cluster(*bytes.peer) == launch_.first_in_cluster(wave.workgroup);
}

Status Sequencer::on(Wave& wave, const Commit& commit) {
  issue(wave);
  path_.counters.commit(wave.slot, commit.counter, wave.time);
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
  const Outstanding::Entry last = path_.counters.wait(wave.slot, wait);
  stall(wave, last.done, Cause::wait, static_cast<std::uint8_t>(wait.counter), last.site);
  return retire(wave);
}

Status Sequencer::on(Wave& wave, const Arrive& arrival) {
  issue(wave);
  const Cycle time =
      arrival.after ? path_.counters.latest_done(wave.slot, *arrival.after) : wave.time;
  wave.stream->observe(
      static_cast<std::int64_t>(path_.barriers.arrive(time, wave, arrival, *wave.op->site)));
  retire(wave);
  return Status::paused;  // the arrival may have given the unit something earlier to do
}

Status Sequencer::on(Wave& wave, const AwaitPhase& await) {
  issue(wave);
  path_.barriers.await(wave, await);
  return Status::at_barrier;
}

Status Sequencer::on(Wave& wave, const ManageBarrier& manage) {
  issue(wave);
  const std::uint64_t phases = path_.barriers.manage(wave, manage, *wave.op->site);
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
  const Cycle trip = machine_.sync.flag_latency + (is_remote ? machine_.link.latency : 0);
  path_.hub.signal(wave.time + trip, signal, *wave.op->site);
  return retire(wave);
}

Status Sequencer::ask_hub(Wave& wave) {
  issue(wave);
  path_.hub.serve(wave);
  return Status::at_hub;
}

Status Sequencer::on(Wave& wave, const Sleep& sleep) {
  issue(wave);
  stall(wave, wave.time + sleep.cycles, Cause::sleep);
  return retire(wave);
}

Status Sequencer::on(Wave& wave, const End& /*end*/) {
  if (const auto last = path_.counters.all_done(wave.slot); last.done > wave.time) {
    stall(wave, last.done, Cause::drain, 0, last.site);
    return Status::running;
  }
  issue(wave);
  path_.barriers.manage(wave, {.action = ManageBarrier::Action::leave}, *wave.op->site);
  listener_.on(WaveSpan{wave.index, wave.begin, wave.time, wave.issue_cycles, wave.compute_cycles,
                        path_.counters.counter_fills(wave.slot),
                        path_.counters.queue_fills(wave.slot)});
  return Status::ended;
}

void Sequencer::unblock(Wave& wave, Cycle time, std::int64_t value, const Site* by) {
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
