// Statements that move bytes, and those that wait for them by count.

#include <fmt/core.h>

#include "frontend/trace/portable.h"
#include "frontend/trace/transfer_form.h"
#include "frontend/trace/wave.h"

namespace inflight::trace {
namespace {

using Effect = Step::Effect;
using Kind = CopyLedger::Kind;

Effect issuing(TransferForm form) {
  return [form = std::move(form)](Wave& wave) { form.issue(wave, form.evaluate(wave)); };
}

OperationId direct_operation(const Machine& machine, const Place& place, std::string_view name) {
  if (place.space() != SpaceId::global) {
    const auto own = find_named(machine.operations,
                                fmt::format("{}_{}", machine.spaces[place.space()].name, name));
    return own ? *own : portable_operation(machine, "ds");
  }
  if (const auto operation = find_named(machine.operations, name)) return *operation;
  throw TextError(fmt::format("{} reaches global memory only by copies", machine.name));
}

/// Hands the first word of what a load reads to its `as` clause.
void observe_word(Wave& wave, const Footprint& bytes, const std::string& buffer) {
  if (bytes.empty() || bytes.shape->runs.front().size() < 4) {
    throw TextError("'as' needs a place that starts with a 32-bit word");
  }
  const state::Datum word =
      bytes.unknown == 0 ? wave.memory_of(bytes).load(bytes.base, 4) : state::Datum{};
  if (word.known) return wave.observe(static_cast<std::int32_t>(word.bits));
  if (wave.observe_unknown(bytes)) return;
  wave.emit(GiveUp{
      fmt::format("give --data {}=..., or data for what is copied there: this load's value is used",
                  buffer),
      1});
}

Effect load(Reader& in) {
  if (in.at_register()) {
    in.registers(in.step.writes);
    in.expect(",");
  }
  TransferForm form;
  form.operation = direct_operation(in.machine, form.source.emplace(in), "load");
  form.clauses(in, {in.as_clause()});
  if (!in.step.result) return issuing(std::move(form));
  in.script.reads_memory = true;
  return [form](Wave& wave) {
    const Transfer transfer = form.evaluate(wave);
    form.issue(wave, transfer);
    observe_word(wave, transfer.source, form.source->buffer().name);
  };
}

Effect store(Reader& in) {
  TransferForm form;
  form.operation = direct_operation(in.machine, form.destination.emplace(in), "store");
  if (in.accept_comma_before_register()) in.registers(in.step.reads);
  form.clauses(in);
  return issuing(std::move(form));
}

template <Kind kKind>
Effect copy(Reader& in) {
  TransferForm form;
  form.destination.emplace(in);
  in.expect(",");
  form.source.emplace(in);
  form.complete_as_copy(in.machine, kKind);
  form.clauses(in);
  return [form](Wave& wave) {
    const Transfer transfer = form.evaluate(wave);
    if (transfer.source.bytes() != transfer.destination.bytes()) {
      throw TextError(fmt::format("the copy reads {} bytes and writes {}", transfer.source.bytes(),
                                  transfer.destination.bytes()));
    }
    form.issue(wave, transfer);
  };
}

/// Any operation of the chip, by the name that its config gives.
Effect access(Reader& in) {
  in.expect(".");
  TransferForm form;
  form.operation = require_named(in.machine.operations, "operation", in.keyword("an operation"));
  form.clauses(in, {{"to", [&] { form.destination.emplace(in); }},
                    {"from", [&] { form.source.emplace(in); }}});
  return issuing(std::move(form));
}

std::uint32_t wait_count(const Wave& wave, const Expression& count) {
  return require_unsigned<std::uint32_t>(wave(count), "the count");
}

Effect wait(Reader& in) {
  const std::string name = in.keyword("a counter");
  const std::optional<CounterId> counter = portable_counter(in.machine, name);
  if (counter && in.machine.counters[*counter].barrier_only) {
    throw TextError("no wait sees that counter; write 'commit BARRIER' and await that barrier");
  }
  in.expect(",");
  const Expression count = in.expression();
  if (counter) {
    return [count, counter = *counter](Wave& wave) {
      const Wait wait{counter, wait_count(wave, count)};
      wave.copies().count(wait);
      wave.emit(wait);
    };
  }
  // What has neither a counter nor a semaphore is interlocked by the hardware.
  if (name != "async" && name != "tensor") return [count](Wave& wave) { wait_count(wave, count); };
  return [count, kind = name == "async" ? Kind::async : Kind::tensor](Wave& wave) {
    wave.emit_all(wave.copies().take(kind, wait_count(wave, count)));
  };
}

Effect asyncmark(Reader& /*in*/) {
  return [](Wave& wave) { wave.copies().mark(); };
}

Effect wait_asyncmark(Reader& in) {
  return [count = in.expression()](Wave& wave) {
    wave.emit_all(wave.copies().wait_for_marks(wait_count(wave, count)));
  };
}

constexpr Statement kTransferStatements[] = {
    {"load", load},
    {"store", store},
    {"copy.async", copy<Kind::async>},
    {"copy.tensor", copy<Kind::tensor>},
    {"access", access},
    {"wait", wait},
    {"asyncmark", asyncmark},
    {"wait_asyncmark", wait_asyncmark},
};

}  // namespace

std::span<const Statement> transfer_statements() { return kTransferStatements; }

}  // namespace inflight::trace
