#pragma once

#include "frontend/trace/barrier_use.h"
#include "frontend/trace/copy_ledger.h"
#include "frontend/trace/variable_use.h"

namespace inflight::trace {

/// What the statements that move bytes have in common.
class TransferForm {
 public:
  /// Reads the statement's own clauses, and those that any transfer may have.
  void clauses(Reader& in, std::vector<Reader::Clause> allowed = {});
  /// Picks the chip's operation for a copy between the two places. If that has no counter and the
  /// copy names no semaphore, it gets one of its own.
  void complete_as_copy(const Machine& machine, CopyLedger::Kind kind);

  Transfer evaluate(const Wave& wave) const;
  void issue(Wave& wave, Transfer transfer) const;

  OperationId operation{};
  std::optional<Place> source;
  std::optional<Place> destination;

 private:
  Contents contents(const Wave& wave, std::uint64_t size) const;

  Transfer::Atomicity atomicity_ = Transfer::Atomicity::plain;
  std::uint8_t weight_ = 1;
  MemoryScope scope_ = MemoryScope::coherent;
  bool runs_once_ = false;
  bool is_uncached_ = false;
  bool lags_ = false;
  std::optional<CopyLedger::Kind> pool_;
  std::optional<VariableUse> done_;
  std::optional<VariableUse> sent_;
  std::optional<Expression> amount_;
  std::optional<BarrierUse> barrier_;
  std::optional<Expression> multicast_;
  Expression cycles_;
  std::optional<Expression> value_;
  Contents contents_;
};

}  // namespace inflight::trace
