// Structured control flow, scopes, and the operations that tell a core where it is.

#include <fmt/core.h>

#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/core.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

using Values = std::vector<ValueId>;

Values after(const Values& values, std::size_t count) {
  if (values.size() < count) throw TextError("an operand or a region's argument is missing");
  return {values.begin() + static_cast<std::ptrdiff_t>(count), values.end()};
}

void emit_assign(Compiler& compiler, const Values& targets, const Values& sources) {
  if (targets.size() != sources.size()) {
    throw TextError(fmt::format("it passes on {} where it needs {}",
                                counted(sources.size(), "value"), targets.size()));
  }
  if (!targets.empty()) compiler.emit([=](Core& core) { core.assign(targets, sources); });
}

/// What a semaphore holds depends on the schedule, and so is no business of a search.
bool is_searched(Core& core, InputSet unknown) {
  return core.terms() != nullptr && (unknown & kTiming) == 0;
}

/// Whether a test holds, if it is known or `--branch` or a search decides it. `test` gives its
/// term.
std::optional<bool> settled(Core& core, const Scalar& seen, const auto& test,
                            std::optional<bool> stays_if) {
  const std::optional<bool> known =
      seen.unknown == 0 ? std::optional(seen.bits != 0) : std::nullopt;
  const std::optional<std::uint64_t> chosen =
      known ? std::nullopt : core.chosen().next(core.site().line);
  if (!is_searched(core, seen.unknown)) return chosen ? *chosen != 0 : known;

  CoreTerms& terms = *core.terms();
  if (chosen) terms.insist(*chosen != 0 ? test(terms) : terms.terms().is_zero(test(terms)));
  const bool side = chosen ? *chosen != 0 : terms.holds(test(terms), known, stays_if);
  if (!known) terms.note_side(side ? kAllTaken : 0);
  return side;
}

bool goes_on(Core& core, const Scalar& seen, const auto& test) {
  if (const std::optional<bool> side = settled(core, seen, test, true)) return *side;
  throw GiveUp{fmt::format("{}: the loop at line {} depends on it",
                           core.compiled().remedy(seen.unknown), core.site().line),
               seen.unknown};
}

void compile_for(Compiler& compiler, const Operation& operation) {
  const Values carried = after(operation.region(0).arguments, 1);
  const ValueId counter = operation.region(0).arguments.front();
  const Label test = compiler.label();
  const Label end = compiler.label();
  emit_assign(compiler, {counter}, {operation.operand(0)});
  emit_assign(compiler, carried, after(operation.values(), 3));
  compiler.place(test);
  compiler.emit([=, limit = operation.operand(1)](Core& core) {
    const Scalar& now = core[counter].scalar;
    const Scalar& last = core[limit].scalar;
    const auto is_less = [&](CoreTerms& terms) {
      return explore::formula::less(terms.signed_of(counter), terms.signed_of(limit)).term;
    };
    if (!goes_on(core, {now.bits < last.bits ? 1 : 0, now.unknown | last.unknown}, is_less))
      core.jump(end);
  });
  emit_assign(compiler, carried, compiler.compile(operation.region(0)));
  compiler.emit([=, step = operation.operand(2)](Core& core) {
    const std::int64_t stride = core.known(step, "the loop");
    if (stride <= 0) throw GiveUp{fmt::format("the loop's step is {}, which is undefined", stride)};
    if (CoreTerms* const terms = core.terms())
      terms->set(counter, terms->terms().extract((terms->symbol_of(counter) + stride).term, 0,
                                                 core.compiled().type(counter).bits));
    std::int64_t& value = core[counter].scalar.bits;
    value = value > INT64_MAX - stride ? INT64_MAX : value + stride;
    core.loop_back(test);
  });
  compiler.place(end);
  emit_assign(compiler, operation.results, carried);
}

void compile_while(Compiler& compiler, const Operation& operation) {
  const Label test = compiler.label();
  const Label end = compiler.label();
  emit_assign(compiler, operation.region(0).arguments, operation.values());
  compiler.place(test);
  const Values condition = compiler.compile(operation.region(0));
  const Values forwarded = after(condition, 1);
  compiler.emit([end, flag = condition.front()](Core& core) {
    if (!goes_on(core, core[flag].scalar, [&](CoreTerms& terms) { return terms.of(flag); }))
      core.jump(end);
  });
  emit_assign(compiler, operation.region(1).arguments, forwarded);
  emit_assign(compiler, operation.region(0).arguments, compiler.compile(operation.region(1)));
  compiler.emit([test](Core& core) { core.loop_back(test); });
  compiler.place(end);
  emit_assign(compiler, operation.results, forwarded);
}

bool synchronises(const Operation& parent) {
  bool found = false;
  walk(parent, [&](const Operation& operation) {
    found = found || contains(operation.name, "_dma") ||
            is_one_of(operation.name, {"tpu.sem_signal", "tpu.sem_wait", "tpu.barrier"});
  });
  return found;
}

/// Decides an `scf.if`. Where nothing settles the condition and neither side synchronises, both
/// sides are replayed, one after the other.
class Branch {
 public:
  explicit Branch(const Operation& operation)
      : condition_(operation.operand(0)),
        must_know_(synchronises(operation)),
        line_(operation.line) {}

  InputSet undecided(Core& core) const {
    const InputSet unknown = core[condition_].scalar.unknown;
    return unknown == 0 || core.chosen().has(line_) || is_searched(core, unknown) ? 0 : unknown;
  }

  bool enters_first_side(Core& core) const {
    const Scalar& condition = core[condition_].scalar;

    if (const auto side = settled(
            core, condition, [&](CoreTerms& terms) { return terms.of(condition_); }, std::nullopt))
      return *side;
    const std::string remedy = core.compiled().remedy(condition.unknown);
    if (must_know_) {
      throw GiveUp{
          fmt::format("{0}: the branch at line {1} depends on it, and it guards a DMA or a "
                      "semaphore (--branch {1}=taken picks a side)",
                      remedy, line_),
          condition.unknown};
    }
    core.remark(Remark::Level::assumption, "unknown-branch",
                fmt::format("both sides of this branch are timed ({})", remedy));
    core.guesses().push_back(condition.unknown);
    core.world().has_guessed = true;
    return true;
  }

 private:
  ValueId condition_;
  bool must_know_;
  unsigned line_;
};

void compile_if(Compiler& compiler, const Operation& operation) {
  const Branch branch(operation);
  const Label second_side = compiler.label();
  const Label end = compiler.label();
  compiler.emit([=](Core& core) {
    core.emit(core.compiled().chip.scalar);
    const bool enters = branch.enters_first_side(core);
    core.world().coverage.reach_branch(core.site().id, enters);
    if (branch.undecided(core) != 0) core.world().coverage.reach_branch(core.site().id, false);
    if (!enters) core.jump(second_side);
  });
  emit_assign(compiler, operation.results, compiler.compile(operation.region(0)));
  compiler.emit([=](Core& core) {
    if (branch.undecided(core) == 0) core.jump(end);
  });
  compiler.place(second_side);
  emit_assign(compiler, operation.results,
              operation.regions.size() > 1 ? compiler.compile(operation.region(1)) : Values{});
  compiler.emit([branch, &results = operation.results](Core& core) {
    if (branch.undecided(core) == 0) return;
    core.guesses().pop_back();
    for (const ValueId result : results)
      core[result] = {.scalar = {.unknown = branch.undecided(core)},
                      .term = core.terms() != nullptr ? core.terms()->fresh() : explore::kFalse};
  });
  compiler.place(end);
}

void compile_inline(Compiler& compiler, const Operation& operation) {
  emit_assign(compiler, operation.results, compiler.compile(operation.region(0)));
}

/// What a `tpu.region` allocates lives until its end.
void compile_scope(Compiler& compiler, const Operation& operation) {
  const Layout::Mark mark = compiler.compiled().layout.mark();
  auto outer = std::exchange(compiler.scoped_semaphores(), {});
  compile_inline(compiler, operation);
  compiler.compiled().layout.release(mark);
  compiler.emit([own = std::exchange(compiler.scoped_semaphores(), std::move(outer))](Core& core) {
    for (const Buffer* buffer : own) {
      SyncVariable variable = core.semaphore({.buffer = buffer}, core.id());
      for (std::uint64_t i = 0; i < buffer->bytes; ++i, ++variable.index) {
        core.emit_continuation(Signal{.variable = variable, .value = 0, .closes = true});
      }
    }
  });
}

template <std::uint32_t CoreId::* kField>
void compile_id(Compiler& compiler, const Operation& operation) {
  compiler.emit(
      [result = operation.result()](Core& core) { core[result].set({core.id().*kField}); });
}

void compile_iteration_bound(Compiler& compiler, const Operation& operation) {
  const std::vector<std::int64_t>& bounds = compiler.compiled().bounds;
  const std::int64_t axis = operation.literals.empty() ? operation.integer_or("dim", -1)
                                                       : integer_in(operation.literals.front());
  if (axis < 0 || axis >= std::ssize(bounds)) throw TextError("the grid has no such axis");
  compiler.emit([result = operation.result(), bound = bounds.begin()[axis]](Core& core) {
    core[result].set({bound});
  });
}

void compile_delay(Compiler& compiler, const Operation& operation) {
  compiler.emit([nanoseconds = operation.operand(0)](Core& core) {
    const Scalar& time = core[nanoseconds].scalar;
    const double cycles = time.unknown != 0 ? 0
                                            : static_cast<double>(time.bits) *
                                                  core.compiled().chip.machine.clock_hz / 1e9;
    core.emit(Sleep{static_cast<std::uint32_t>(std::clamp(cycles, 0.0, 0x1p31))});
  });
}

void compile_nothing(Compiler& /*compiler*/, const Operation& /*operation*/) {}

}  // namespace

Handlers control_handlers() {
  static constexpr Compiler::Handler kHandlers[] = {
      {"cf.assert", compile_nothing},
      {"scf.execute_region", compile_inline},
      {"scf.for", compile_for},
      {"scf.if", compile_if},
      {"scf.while", compile_while},
      {"tpu.core_id", compile_id<&CoreId::core>},
      {"tpu.delay", compile_delay},
      {"tpu.device_id", compile_id<&CoreId::device>},
      {"tpu.iteration_bound", compile_iteration_bound},
      {"tpu.log", compile_nothing},
      {"tpu.log_buffer", compile_nothing},
      {"tpu.region", compile_scope},
      {"tpu.subcore_id", compile_id<&CoreId::subcore>},
      {"tpu.trace", compile_inline},
      {"tpu.trace_start", compile_nothing},
      {"tpu.trace_stop", compile_nothing},
      {"tpu.trace_value", compile_nothing},
  };
  return kHandlers;
}

}  // namespace inflight::mosaic
