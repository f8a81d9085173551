#include "frontend/trace/wave.h"

#include <fmt/core.h>

#include "state/phase_counter.h"

namespace inflight::trace {
namespace {

constexpr std::int64_t kStepsEarnedByOp = 32;

}  // namespace

RegisterRange evaluate(const RegisterSpan& span, std::span<const std::int64_t> variables) {
  constexpr int kFirstVector = RegisterRange::kFirstVector;
  // Room is made for a constant number, however high; virtual registers need that.
  const int limit = span.is_constant ? UINT16_MAX : RegisterRange::kLimit;
  const int highest = (span.vector ? limit - kFirstVector : kFirstVector) - 1;
  const std::int64_t first =
      require_within(span.first.evaluate(variables), 0, highest, "the register's number");
  const std::int64_t last =
      require_within(span.last.evaluate(variables), first, highest, "the last register's number");
  return {static_cast<std::uint16_t>(first + (span.vector ? kFirstVector : 0)),
          static_cast<std::uint16_t>(last - first + 1)};
}

Wave::Wave(SharedState& shared, std::shared_ptr<Scratchpads> scratchpads, WorkgroupIndex workgroup,
           std::uint32_t number)
    : shared_(shared),
      scratchpads_(std::move(scratchpads)),
      workgroup_(workgroup),
      variables_(shared.script.variables),
      copies_(shared.script, workgroup, number) {
  variables_[kWave] = number;
  variables_[kWorkgroup] = workgroup % script().launch.workgroups;
  variables_[kDevice] = workgroup / script().launch.workgroups;
  if (script().search != nullptr)
    tracker_ = std::make_unique<explore::Tracker>(*script().search,
                                                  workgroup * script().launch.waves + number);
}

const Op& Wave::next() {
  if (const Op* const op = queue_.take()) return *op;
  while (queue_.empty()) {
    const std::size_t step = next_step_++;
    run(script().steps[step]);
    shared_.coverage.reach_wait(step);
    shared_.coverage.reach_branch(step, next_step_ == step + 1);
    if (shared_.recorder.is_wanted()) record(step);
  }
  if (tracker_) queue_.for_each([&](const Op& op) { tracker_->add(op); });
  shared_.loop_budget += kStepsEarnedByOp;
  return *queue_.take();
}

void Wave::record(std::size_t step) {
  shared_.recorder.ran(step);
  queue_.for_each([&](const Op& op) { shared_.recorder.add(step, op); });
}

void Wave::run(const Step& step) {
  step_ = &step;
  pinned_ = 0;
  try {
    if (tracker_) tracker_->step(step.line);
    evaluate_registers(step.reads, reads_);
    evaluate_registers(step.writes, writes_);
    if (step.in_loop && --shared_.loop_budget < 0) {
      emit(GiveUp{"this loop keeps running and issues next to nothing; give it smaller bounds"});
    } else {
      step.effect(*this);
    }
  } catch (GiveUp& give_up) {
    emit(std::move(give_up));
  } catch (const TextError& error) {
    const Launch& launch = script().launch;
    std::string who;
    if (launch.waves > 1) who += fmt::format(", in wave {}", variables_[kWave]);
    if (launch.workgroups > 1) who += fmt::format(", in workgroup {}", variables_[kWorkgroup]);
    if (launch.devices > 1) who += fmt::format(", on device {}", variables_[kDevice]);
    throw InputError(script().source.at(step.line), error.what() + who);
  }
}

void Wave::evaluate_registers(const std::vector<RegisterSpan>& spans,
                              std::vector<RegisterRange>& ranges) const {
  ranges.clear();
  for (const RegisterSpan& span : spans) ranges.push_back((*this)(span));
}

void Wave::observe(std::int64_t value) {
  if (!step_->result) return;
  variables_[index_of(*step_->result)] = value;
  terms_.erase(index_of(*step_->result));
}

Op& Wave::emit(Op::Action action) {
  const bool is_first = queue_.empty();
  Op& op = queue_.add_for({.site = step_->site, .reads = reads_, .writes = writes_});
  op.continues = is_first && step_->continues;
  op.action = std::move(action);
  return op;
}

void Wave::emit_all(CopyLedger::Waits waits) {
  for (Op::Action& wait : waits) emit(std::move(wait));
}

void Wave::emit_also(Op::Action action) { emit(std::move(action)).continues = true; }

void Wave::transfer(const Transfer& transfer) {
  copies_.count(transfer);
  if (script().reads_memory && !transfer.destination.empty()) follow(transfer);
  if (tracker_) tracker_->write(transfer, {});
  emit(transfer);
}

void Wave::follow(const Transfer& transfer) {
  if (transfer.multicast != 0) {
    return state::for_each_destination(transfer, script().launch.first_in_cluster(workgroup_),
                                       [this](const Transfer& one) { follow(one); });
  }
  const Footprint& from = transfer.source;
  const Footprint& to = transfer.destination;
  state::KnownMemory& memory = memory_of(to);
  const bool plain = transfer.atomicity == Transfer::Atomicity::plain;
  if (to.unknown != 0) {
    memory = {};
  } else if (plain && transfer.contents.bytes) {
    auto byte = transfer.contents.bytes->begin();
    for (const ByteRange& run : to.shape->runs) {
      for (Address at = run.begin; at < run.end; ++at)
        memory.store(to.base + at, 1, {*byte++, true});
    }
  } else if (plain && from.bytes() == to.bytes() && from.unknown == 0 &&
             transfer.contents.shuffle == 0) {
    memory.copy(memory_of(from), from, to);
  } else {
    memory.forget(to);
  }
}

state::KnownMemory& Wave::memory_of(const Footprint& bytes) {
  if (bytes.space == SpaceId::global) return shared_.global;
  return (bytes.peer ? *shared_.scratchpads(*bytes.peer) : *scratchpads_)[bytes.space];
}

WorkgroupIndex Wave::in_cluster(WorkgroupIndex peer) const {
  const Launch& launch = script().launch;
  if (launch.first_in_cluster(peer) == launch.first_in_cluster(workgroup_)) return peer;
  throw TextError(fmt::format("workgroup {} is in another cluster", peer % launch.workgroups));
}

void Wave::end() {
  emit_all(copies_.take_all());
  emit(End{});
}

}  // namespace inflight::trace
