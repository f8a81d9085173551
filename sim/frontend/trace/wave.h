#pragma once

#include <span>

#include "explore/tracker.h"
#include "frontend/simt/op_queue.h"
#include "frontend/trace/copy_ledger.h"
#include "frontend/trace/shared_state.h"

namespace inflight::trace {

RegisterRange evaluate(const RegisterSpan& span, std::span<const std::int64_t> variables);

/// Runs a script for one wave. Statements act through its public functions.
class Wave final : public Stream {
 public:
  Wave(SharedState& shared, std::shared_ptr<Scratchpads> scratchpads, WorkgroupIndex workgroup,
       std::uint32_t number);

  const Op& next() override;
  void observe(std::int64_t value) override;

  std::int64_t operator()(const Expression& expression) const {
    if (!terms_.empty()) [[unlikely]]
      shape(expression);
    return expression.evaluate(variables_);
  }
  RegisterRange operator()(const RegisterSpan& span) const {
    if (!terms_.empty()) [[unlikely]] {
      shape(span.first);
      shape(span.last);
    }
    return evaluate(span, variables_);
  }
  std::int64_t operator[](Expression::Variable variable) const {
    return variables_[index_of(variable)];
  }

  // Control flow, which in a search may depend on words that are not known.
  void assign(Expression::Variable variable, const Expression& value);
  /// Returns false if the counter overflows.
  bool advance(Expression::Variable counter, std::int64_t stride);
  bool holds(const Expression& test);
  bool is_below(Expression::Variable counter, const Expression& end);
  /// Gives the statement's result a term. Returns false if this is no search.
  bool observe_unknown(const Footprint& word);

  void jump(std::size_t step) { next_step_ = step; }

  /// The statement's first Op gets its registers.
  Op& emit(Op::Action action);
  void emit_all(CopyLedger::Waits waits);
  /// Emits a further effect of the same instruction.
  void emit_also(Op::Action action);
  /// Emits a transfer, counts it, and follows the known bytes that it moves.
  void transfer(const Transfer& transfer);
  void end();

  const Script& script() const { return shared_.script; }
  SharedState& shared() const { return shared_; }
  unsigned line() const { return step_->line; }
  WorkgroupIndex workgroup() const { return workgroup_; }
  /// Returns `peer`, or throws TextError if it is not in the wave's cluster.
  WorkgroupIndex in_cluster(WorkgroupIndex peer) const;
  CopyLedger& copies() { return copies_; }
  state::KnownMemory& memory_of(const Footprint& bytes);

  /// The count that the wave last waited for, by tile.
  std::map<std::pair<const Tiles*, std::int64_t>, std::int64_t> expected;
  std::uint64_t syncs = 0;

 private:
  void run(const Step& step);
  void record(std::size_t step);
  void evaluate_registers(const std::vector<RegisterSpan>& spans,
                          std::vector<RegisterRange>& ranges) const;
  void follow(const Transfer& transfer);
  explore::Term term_of(const Expression& expression) const;
  /// Gives the variables that it uses one value for this replay. Throws GiveUp if they take many.
  void shape(const Expression& expression) const;
  void refresh() const;

  SharedState& shared_;
  std::shared_ptr<Scratchpads> scratchpads_;
  WorkgroupIndex workgroup_;
  mutable std::vector<std::int64_t> variables_;
  std::unique_ptr<explore::Tracker> tracker_;
  /// The variables that hold what a search chooses.
  std::map<std::size_t, explore::Term> terms_;
  mutable std::uint32_t pinned_ = 0;  // by the running statement

  CopyLedger copies_;
  const Step* step_ = nullptr;
  std::size_t next_step_ = 0;
  simt::OpQueue queue_;
  std::vector<RegisterRange> reads_;
  std::vector<RegisterRange> writes_;
};

}  // namespace inflight::trace
