#pragma once

#include <memory>
#include <vector>
#include "frontend/trace/script.h"
#include "op/outline.h"

namespace inflight::trace {

/// Makes the outline that wait advice needs. What a statement does is known only once it has run,
/// so one that never did is taken to need, and to leave in flight, anything at all.
class OutlineRecorder {
 public:
  explicit OutlineRecorder(const Script& script);

  /// Nothing is recorded for a trace with no `if`, since that has one path.
  bool is_wanted() const { return !steps_.empty(); }
  void ran(std::size_t step) { has_run_[step] = true; }
  void add(std::size_t step, const Op& op);
  std::shared_ptr<const inflight::Outline> outline() const;

 private:
  const Script& script_;
  std::vector<inflight::Outline::Step> steps_;
  std::vector<bool> has_run_;
};

}  // namespace inflight::trace
