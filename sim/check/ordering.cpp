#include "check/ordering.h"

#include <fmt/core.h>

#include "check/findings/kinds.h"
#include "text/numbers.h"

namespace inflight::check {

using Step = Ordering::Step;
using Outcome = Step::Outcome;

Ordering::Ordering(const Program& program, const Machine& machine, const PriorPassFacts& facts,
                   Findings& findings, Listener& listener, const Options& options,
                   Schedule schedule)
    : launch_(program.launch()),
      machine_(machine),
      prior_facts_(facts),
      findings_(findings),
      listener_(listener),
      wording_(
          program, machine,
          [this](WaveIndex wave) -> const WaveOrder* {
            const auto found = workgroups_.find(wave / launch_.waves);
            if (found == workgroups_.end()) return nullptr;
            return &found->second.waves[wave % launch_.waves].order;
          },
          [this](const Access& access) -> const VariableOrder* {
            const auto key = VariableOrder::semaphore_behind(access.done.component);
            return key ? &variables_.at(*key) : nullptr;
          }),
      advice_(machine),
      earlier_launches_(machine, launch_),
      repeats_(options.repeats > 1),
      dmas_in_order_(options.dmas_in_order),
      judge_(machine, wording_, findings, advice_, doubts_),
      cache_judge_(machine, wording_, findings, judge_, earlier_launches_),
      allocations_(machine, wording_, findings),
      global_(facts.written_regions, cache_judge_),
      unlocated_(facts),
      tracked_bytes_limit_(options.tracked_bytes_limit),
      signal_bytes_limit_(
          options.signal_bytes_limit *
          std::clamp<std::uint64_t>(options.instruction_limit / Options().instruction_limit, 1,
                                    UINT16_MAX)),
      schedule_(schedule) {}

Ordering::Workgroup& Ordering::start(WorkgroupIndex index) {
  Workgroup& workgroup = workgroups_[index];
  workgroup.index = index;
  workgroup.scratchpads = &scratchpads_[index];
  for (std::uint32_t i = 0; i < launch_.waves; ++i) {
    workgroup.waves.push_back(
        {workgroup, WaveOrder(machine_, launch_, index * launch_.waves + i, completions_),
         RegisterShadow(launch_.register_limit), HeldRegisters(machine_, launch_.register_limit)});
    if (repeats_) workgroup.waves.back().order.resume(earlier_launches_.known_to(index));
  }
  return workgroup;
}

void Ordering::retire(WorkgroupIndex index) {
  const Workgroup& workgroup = workgroups_.at(index);
  for (const auto& [key, visit] : workgroup.visits) {
    const Access& access = visit.first;
    const auto outlasts = [&](const Wave& wave) { return wave.order.clock().follows(access.done); };
    if (workgroup.ended_waves < launch_.waves || std::ranges::any_of(workgroup.waves, outlasts))
      continue;
    findings_.add(kind::kPeerEnded, Severity::error, access.site->line, workgroup.last_end->line,
                  [&](Finding& finding) {
                    wording_.describe_late_visit(finding, {access, visit.second},
                                                 *workgroup.last_end);
                  });
  }
  if (repeats_) remember(workgroup);
  workgroups_.erase(index);
  allocations_.retire(index);
  if (!launch_.peers_share_scratchpads) scratchpads_.erase(index);
}

void Ordering::remember(const Workgroup& workgroup) {
  for (const Wave& wave : workgroup.waves) {
    Clock known = wave.order.clock();
    for (const auto& [id, barrier] : workgroup.barriers) known.learn(barrier.open_phase());
    earlier_launches_.add(workgroup.index, known.sparse());
  }
}

Step Ordering::apply(Wave& wave, const Op& op) {
  return std::visit([&](const auto& action) { return this->on(wave, op, action); }, op.action);
}

Step Ordering::on(Wave& wave, const Op& op, const Transfer& transfer) {
  Access access{.done = wave.order.now(),
                .site = op.site,
                .wave = wave.order.index(),
                .step = wave.order.now().epoch,
                .operation = transfer.operation,
                .atomic = transfer.atomicity != Transfer::Atomicity::plain,
                .is_signal = transfer.atomicity == Transfer::Atomicity::signal,
                .is_copy = transfer.is_copy(),
                .lags = transfer.lags,
                .scope = transfer.scope};
  if (const auto queue = machine_.operations[transfer.operation].queue) {
    access.done = wave.order.issue(*queue, transfer);
    wave.registers.expect(op, access);
  }
  judge_.issued(access, wave.order);
  if (wave.held.is_active() && !transfer.extends) wave.held.take(op, access, wave.order);
  if (transfer.atomicity == Transfer::Atomicity::signal) access.done = wave.order.now();
  if (transfer.lags) wave.order.exchange_for_lagging();
  if (transfer.multicast == 0) {
    deliver(wave, op, transfer, std::move(access));
  } else {
    state::for_each_destination(transfer, launch_.first_in_cluster(wave.workgroup.index),
                                [&](const Transfer& one) { deliver(wave, op, one, access); });
  }
  if (transfer.lags) wave.order.exchange_for_lagging();
  if (transfer.done && has_piled_up_signals(wave.workgroup)) return {Outcome::endless};
  if (global_.tracked_bytes() <= tracked_bytes_limit_) [[likely]]
    return {};
  return on(
      wave, op,
      GiveUp{fmt::format("more than the limit of {} is touched in global buffers that are written",
                         format_size(tracked_bytes_limit_))});
}

void Ordering::deliver(Wave& wave, const Op& op, const Transfer& transfer, Access access) {
  if (transfer.done)
    access.done = signal_by_transfer(*transfer.done, wave, op, transfer.signalled());

  if (transfer.barrier) access.done = pay_barrier(wave, op, transfer);

  if (!transfer.extends) {
    wave.last_signalled = transfer.done ? std::optional(access.done) : std::nullopt;
  } else if (wave.last_signalled && !transfer.done) {
    access.done = *wave.last_signalled;
  }

  const Stamp written = access.done;
  if (const auto reader = machine_.operations[transfer.operation].reads_as) {
    access.operation = *reader;
    const QueueId queue = *machine_.operations[*reader].queue;
    if (!transfer.extends) wave.order.make_room(queue, transfer.weight);
    access.done = wave.order.issue(queue, transfer);
  }
  if (transfer.sent)
    access.done = signal_by_transfer(*transfer.sent, wave, op, transfer.signalled());
  // A reduction updates its destination atomically, and reads its source as any copy does.
  const bool is_atomic = access.atomic;
  if (access.is_copy) access.atomic = false;
  // A copy onto itself does not race with itself.
  if (transfer.source != transfer.destination || transfer.source.unknown != 0)
    touch(wave, access, transfer.source);

  access.atomic = is_atomic;
  access.done = written;
  access.operation = transfer.operation;
  access.writes = true;
  access.contents = transfer.contents;
  if (transfer.source.space == SpaceId::global && transfer.source.unknown == 0) {
    access.source = transfer.source.shape;
    access.source_base = transfer.source.base;
  }
  touch(wave, access, transfer.destination);
}

void Ordering::touch(Wave& wave, const Access& access, const Footprint& bytes) {
  if (bytes.empty()) return;
  if (bytes.space != SpaceId::global) {
    allocations_.use({access, bytes});
    if (judge_.is_due_at_exit(access.operation))
      wave.due_at_exit[access.site->id] = {access, bytes};
    ScratchpadShadow& shadow = bytes.peer ? scratchpads_[*bytes.peer] : *wave.workgroup.scratchpads;
    if (bytes.peer && launch_.cluster > 1 && *bytes.peer != wave.workgroup.index &&
        launch_.first_in_cluster(*bytes.peer) == launch_.first_in_cluster(wave.workgroup.index)) {
      workgroups_.at(*bytes.peer).visits[{access.site->id, access.wave}] = {access, bytes};
    }
    shadow.touch({access, bytes}, wave.order, cells_, judge_);
  } else {
    touch_global(wave, {access, bytes});
  }
}

void Ordering::touch_global(Wave& wave, const Touch& touch) {
  if (touch.bytes.is_bounded()) {
    global_.touch(touch, wave.order, judge_);
    unlocated_.touch_located(touch, wave.order, judge_);
    return;
  }
  unlocated_.touch(touch, wave.order, global_, judge_);
  if (touch.bytes.region != 0) return;
  ++unchecked_accesses_;
  unchecked_inputs_ |= touch.bytes.unknown;
}

bool Ordering::has_piled_up_signals(Workgroup& workgroup) const {
  if (workgroup.uncounted_signal_bytes < signal_bytes_limit_ / 2) return false;
  workgroup.uncounted_signal_bytes = 0;
  std::uint64_t held = 0;
  for (const auto& [key, variable] : variables_) {
    held +=
        variable.bytes_held(WaveOrder::steps_of(machine_, workgroup.index * launch_.waves),
                            WaveOrder::steps_of(machine_, (workgroup.index + 1) * launch_.waves));
  }
  return held > signal_bytes_limit_ / 4 * 3;
}

Stamp Ordering::signal_by_transfer(const SyncVariable& semaphore, Wave& wave, const Op& op,
                                   std::uint64_t bytes) {
  VariableOrder& target = variable(semaphore);
  const Stamp done = target.signal_by_transfer(bytes, wave.order, *op.site);
  wave.workgroup.uncounted_signal_bytes += target.take_new_bytes();
  listener_.variable_changed(target);
  return done;
}

Stamp Ordering::pay_barrier(Wave& wave, const Op& op, const Transfer& transfer) {
  const Arrive payment = state::payment_by(transfer);
  const Stamp phase = barrier(wave, payment.barrier).open_phase();
  if (!transfer.extends) on(wave, op, payment);
  return phase;
}

Step Ordering::on(Wave& wave, const Op& op, const Allocate& allocate) {
  if (!allocate.frees) allocations_.take(wave.workgroup.index, allocate.bytes, *op.site);
  on(wave, op, Transfer{.operation = allocate.operation, .destination = allocate.bytes});
  if (allocate.frees) allocations_.give_back(wave.workgroup.index, allocate.bytes);
  return {};
}

Step Ordering::on(Wave& wave, const Op& /*op*/, const Commit& commit) {
  wave.order.commit(commit.counter);
  return {};
}

Step Ordering::on(Wave& wave, const Op& /*op*/, const Fence& /*fence*/) {
  wave.order.fence();
  return {};
}

Step Ordering::on(Wave& wave, const Op& op, const Wait& wait) {
  // A counter of replays also keeps apart instructions whose order is not checked.
  const Machine::Counter& counter = machine_.counters[wait.counter];
  advice_.ran(
      *op.site, wait,
      !wait.is_convention && (!counter.hold || (counter.guard > Machine::Counter::Guard::replay &&
                                                wave.held.is_unlocked(wait.counter))));
  wave.order.wait(wait, *op.site);
  return {};
}

Step Ordering::on(Wave& wave, const Op& /*op*/, const Acquire& /*acquire*/) {
  wave.order.acquire();
  return {};
}

Step Ordering::on(Wave& wave, const Op& /*op*/, const Part& /*part*/) {
  wave.order.part();
  return {};
}

Step Ordering::on(Wave& wave, const Op& /*op*/, const Interlock& interlock) {
  wave.held.set(interlock, wave.order);
  return {};
}

Step Ordering::on(Wave& wave, const Op& op, const GiveUp& give_up) {
  findings_.add(kind::kNotUnderstood, Severity::incomplete, op.site->line, 0,
                [&](Finding& finding) { finding.message = give_up.reason; });
  allocations_.abandon(wave.workgroup.index);
  doubts_.lacks_values |= give_up.unknown != 0;
  return {Outcome::gave_up};
}

Step Ordering::on(Wave& wave, const Op& op, const End& /*end*/) {
  for (const auto& [site, due] : wave.due_at_exit)
    judge_.exit({due.first, due.second}, *op.site, wave.order);
  wave.order.drain();
  on(wave, op, ManageBarrier{.action = ManageBarrier::Action::leave});
  wave.workgroup.last_end = op.site;
  if (++wave.workgroup.ended_waves == launch_.waves && launch_.cluster > 1) {
    on(wave, op, ManageBarrier{Barrier::for_cluster(), ManageBarrier::Action::leave});
  }
  return {Outcome::ended};
}

PriorPassFacts Ordering::facts() const {
  PriorPassFacts learnt{global_.written_regions(), unlocated_.regions(), {}};
  for (const auto& [key, variable] : variables_) {
    if (!variable.late_signals().empty()) learnt.late_signals[key] = variable.late_signals();
  }
  return learnt;
}

void Ordering::summarise(Result& result) const {
  result.waits = advice_.waits();
  result.doubts = doubts_;
  result.doubts.reads_unwritten = launch_.starts_unwritten && unwritten_reads() > 0;
  result.unchecked_accesses = unchecked_accesses_;
  result.unchecked_inputs = unchecked_inputs_;
  if (dmas_in_order_)
    result.assumptions.push_back({0,
                                  "one core's DMAs on one semaphore are assumed to finish in "
                                  "order, which no document promises"});
  if (!peek_lines_.empty()) result.schedule = schedule_;
  const std::string_view replayed =
      schedule_ == Schedule::late ? "here it sees the least that it could"
      : launch_.schedule          ? "the trace holds one"
                                  : "a clean verdict holds for the earliest and the latest";
  for (const unsigned line : peek_lines_) {
    result.assumptions.push_back(
        {line, fmt::format("what this reads depends on the schedule; {}", replayed)});
  }
}

}  // namespace inflight::check
