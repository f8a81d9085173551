// The Ops by which waves tell one another something: barriers, flags and semaphores.

#include <fmt/core.h>

#include "check/findings/kinds.h"
#include "check/ordering.h"

namespace inflight::check {

using Step = Ordering::Step;
using Outcome = Step::Outcome;

Step Ordering::on(Wave& wave, const Op& op, const Arrive& arrival) {
  BarrierOrder& target = barrier(wave, arrival.barrier);
  const std::uint64_t before = target.counter().completed();
  // The lanes of one instruction arrive together, even at several barriers.
  if (!op.continues || wave.first_arrival.second != op.site || arrival.count == 0)
    wave.first_arrival = {wave.order.now(), op.site};
  Stamp when = wave.first_arrival.first;
  if (arrival.after) {
    if (const auto queue = machine_.operations[*arrival.after].queue)
      when = wave.order.latest(*queue);
  }
  target.arrive(arrival, when.epoch > 0 ? when : wave.order.now(), wave.order, *op.site);
  if (target.counter().completed() != before) listener_.phase_completed(wave.workgroup.index);
  return {.observed = static_cast<std::int64_t>(before)};
}

Step Ordering::on(Wave& wave, const Op& op, const AwaitPhase& await) {
  const auto phases = barrier(wave, await.barrier).await(await, wave.order, *op.site);
  if (!phases) return {Outcome::blocked};
  wave.registers.forget(await.delivers);
  return {.observed = static_cast<std::int64_t>(*phases)};
}

Step Ordering::on(Wave& wave, const Op& op, const ManageBarrier& manage) {
  BarrierOrder& target = barrier(wave, manage.barrier);
  switch (manage.action) {
    case ManageBarrier::Action::init: target.init(manage.barrier, wave.order, *op.site); break;
    case ManageBarrier::Action::join: target.join(wave.order, *op.site); break;
    case ManageBarrier::Action::leave:
      target.leave(manage.barrier, wave.order, *op.site);
      listener_.phase_completed(wave.workgroup.index);
      break;
    case ManageBarrier::Action::peek:
    case ManageBarrier::Action::count:
      if (peeks_late(wave, op))
        return peeked(op, static_cast<std::int64_t>(target.phases_known(wave.order.clock())));
      if (manage.action == ManageBarrier::Action::peek) target.peek(wave.order);
      return peeked(op, static_cast<std::int64_t>(target.counter().completed()));
  }
  return {};
}

Step Ordering::on(Wave& wave, const Op& op, const Signal& signal) {
  VariableOrder& target = variable(signal.variable);
  if (signal.closes) {
    report_leftover(target);
    return {};
  }
  const std::int64_t old = target.value();
  target.signal(signal, wave.order, *op.site);
  listener_.variable_changed(target);
  wave.workgroup.uncounted_signal_bytes += target.take_new_bytes();
  if (has_piled_up_signals(wave.workgroup)) return {Outcome::endless};
  return signal.fetches ? peeked(op, old) : Step{};
}

Step Ordering::on(Wave& wave, const Op& op, const AwaitValue& await) {
  VariableOrder& target = variable(await.variable);
  if (await.takes && !target.claim(wave.order)) {
    return on(wave, op,
              GiveUp{fmt::format("two waves take from {}, and which gets what depends on "
                                 "the schedule",
                                 wording_.variable(await.variable))});
  }
  const std::optional<std::int64_t> value = target.await(await, wave.order, *op.site);
  return {value ? Outcome::done : Outcome::blocked, value};
}

Step Ordering::on(Wave& wave, const Op& op, const Peek& peek) {
  VariableOrder& target = variable(peek.variable);
  if (const auto oldest = peeks_late(wave, op) ? target.oldest_value_for(wave.order) : std::nullopt)
    return peeked(op, *oldest);
  target.peek(wave.order, peek.acquires);
  return peeked(op, target.value());
}

Step Ordering::peeked(const Op& op, std::int64_t value) {
  peek_lines_.insert(op.site->line);
  return {Outcome::peeked, value};
}

bool Ordering::peeks_late(Wave& wave, const Op& op) const {
  // A loop that tests until it succeeds must get to do so.
  constexpr std::uint32_t kMostLatePeeks = 128;
  if (schedule_ != Schedule::late) return false;
  std::uint32_t& count = wave.late_peeks[op.site->id];
  if (count == kMostLatePeeks) return false;
  ++count;
  return true;
}

BarrierOrder& Ordering::barrier(Wave& wave, const Barrier& barrier) {
  const WorkgroupIndex own = wave.workgroup.index;
  const WorkgroupIndex owner =
      barrier.of_cluster ? launch_.first_in_cluster(own) : barrier.peer.value_or(own);
  auto& barriers = (owner == own ? wave.workgroup : workgroups_.at(owner)).barriers;
  if (const auto found = barriers.find(barrier.id); found != barriers.end()) return found->second;
  Clock nothing_known = WaveOrder(machine_, launch_, wave.order.index(), completions_).clock();
  return barriers
      .try_emplace(barrier.id, owner, barrier.id, std::move(nothing_known),
                   earlier_launches_.known_to(owner), wording_, findings_)
      .first->second;
}

VariableOrder& Ordering::variable(const SyncVariable& variable) {
  const state::VariableKey key = state::key_of(variable);
  const auto late = prior_facts_.late_signals.find(key);
  return variables_
      .try_emplace(key, variable, late == prior_facts_.late_signals.end() ? nullptr : &late->second,
                   dmas_in_order_)
      .first->second;
}

std::string Ordering::describe_block(Wave& wave, const Op& op) {
  const std::string who = wording_.wave(wave.order.index());
  if (const auto* await = std::get_if<AwaitPhase>(&op.action)) {
    const state::PhaseCounter& counter = barrier(wave, await->barrier).counter();
    const std::string bytes = counter.bytes_owed() > 0
                                  ? fmt::format(" and still expects {} bytes", counter.bytes_owed())
                                  : "";
    return fmt::format("{} waits for {}, which has {} of {} arrivals{}", who,
                       wording_.program().barrier_name(await->barrier.id), counter.arrived(),
                       counter.members(), bytes);
  }
  const auto& await = std::get<AwaitValue>(op.action);
  return fmt::format("{} waits for {} to reach {}, and it stays at {}", who,
                     wording_.variable(await.variable), await.goal(),
                     variable(await.variable).value());
}

void Ordering::report_leftovers() {
  for (const auto& [key, variable] : variables_) {
    if (!launch_.lasting_semaphores.contains(variable.variable().index)) report_leftover(variable);
  }
}

void Ordering::report_leftover(const VariableOrder& semaphore) {
  if (semaphore.variable().kind != SyncVariable::Kind::semaphore || semaphore.value() == 0) return;
  const unsigned line = semaphore.last_signal() ? semaphore.last_signal()->line : 0;
  findings_.add(kind::kSemaphoreLeftover, Severity::error, line, 0, [&](Finding& finding) {
    finding.message = fmt::format("{} still holds {} at the end: no wait takes all of this signal",
                                  wording_.variable(semaphore.variable()), semaphore.value());
  });
}

}  // namespace inflight::check
