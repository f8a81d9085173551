#pragma once

#include "frontend/trace/reader.h"

namespace inflight::trace {

class Wave;

/// A declared barrier or, if none is named, the workgroup's.
class BarrierUse {
 public:
  explicit BarrierUse(Reader& in);

  /// Reads the statement's clauses, and those that any use of a barrier may have.
  void clauses(Reader& in, std::vector<Reader::Clause> allowed);
  Barrier operator()(const Wave& wave) const;

 private:
  const Barriers* array_;
  Expression index_;
  Expression members_;
  Expression arrived_;
};

}  // namespace inflight::trace
