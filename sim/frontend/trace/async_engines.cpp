// Statements for chips whose copies complete in groups or on barriers, and for tensor memory.

#include "frontend/trace/barrier_use.h"
#include "frontend/trace/portable.h"
#include "frontend/trace/transfer_form.h"
#include "frontend/trace/wave.h"

namespace inflight::trace {
namespace {

using Effect = Step::Effect;

OperationId operation_named(const Reader& in, std::string_view name) {
  return require_named(in.machine.operations, "operation", name);
}

/// Arrives once all the wave's matrix operations and tensor memory copies so far are complete.
Effect commit_to_barrier(Reader& in) {
  const OperationId operation = operation_named(in, "mma_commit");
  BarrierUse barrier(in);
  barrier.clauses(in, {});
  return [=](Wave& wave) {
    wave.transfer({.operation = operation});
    wave.emit_also(Arrive{.barrier = barrier(wave), .after = operation});
  };
}

Effect commit(Reader& in) {
  if (in.names.find<Barriers>(in.peek_name()) != nullptr) return commit_to_barrier(in);
  const CounterId counter =
      require_named(in.machine.counters, "counter", in.keyword("a counter or a barrier"));
  if (!in.machine.counters[counter].counts_groups)
    throw TextError("that counter does not count groups");
  return [counter](Wave& wave) { wave.emit(Commit{counter}); };
}

template <bool kFrees>
Effect allocation(Reader& in) {
  const Place place(in);
  if (!in.machine.spaces[place.space()].needs_allocation) {
    throw TextError(in.machine.spaces[place.space()].name + " needs no allocation");
  }
  return [place, operation = operation_named(in, "tmem_allocate")](Wave& wave) {
    const Footprint bytes = place(wave);
    if (bytes.empty() || bytes.unknown != 0 || bytes.peer || bytes.shape->runs.size() > 1) {
      throw TextError("an allocation is one known run of the workgroup's own bytes");
    }
    wave.emit(Allocate{operation, bytes, kFrees});
  };
}

/// "mma RESULT, OPERAND... cycles N".
Effect mma(Reader& in) {
  const OperationId operation = operation_named(in, "mma");
  const OperationId further_operand = operation_named(in, "mma_operand");
  TransferForm form;
  form.operation = operation;
  const SpaceId result_space = form.destination.emplace(in).space();
  std::vector<Place> further;
  while (in.accept(",")) {
    const Place operand(in);
    if (operand.space() != result_space && !form.source) {
      form.source = operand;
    } else {
      further.push_back(operand);
    }
  }
  form.clauses(in);
  return [=](Wave& wave) {
    Transfer transfer = form.evaluate(wave);
    if (transfer.cycles == 0)
      throw TextError("give the cycles that the mma takes, as in 'cycles 64'");
    wave.transfer(transfer);
    for (const Place& operand : further) {
      wave.emit_also(
          Transfer{.operation = further_operand, .extends = true, .source = operand(wave)});
    }
  };
}

Effect interlock(Reader& in) {
  Interlock change{require_named(in.machine.counters, "counter", in.keyword("a counter"))};
  if (in.machine.counters[change.counter].guard == Machine::Counter::Guard::none)
    throw TextError("that counter guards no registers, and so has no interlock");
  change.is_on = in.accept_keyword("on");
  if (!change.is_on) in.expect_keyword("off");
  return [change](Wave& wave) { wave.emit(change); };
}

template <typename Action>
Effect plain(Reader& /*in*/) {
  return [](Wave& wave) { wave.emit(Action{}); };
}

constexpr Statement kAsyncEngineStatements[] = {
    {"commit", commit},           {"fence", plain<Fence>},    {"alias", plain<Alias>},
    {"alloc", allocation<false>}, {"free", allocation<true>}, {"mma", mma},
    {"part", plain<Part>},        {"interlock", interlock},
};

}  // namespace

std::span<const Statement> async_engine_statements() { return kAsyncEngineStatements; }

}  // namespace inflight::trace
