#pragma once

#include <map>
#include <memory>

#include "frontend/simt/coverage.h"
#include "frontend/simt/remark_log.h"
#include "frontend/trace/outline_recorder.h"
#include "frontend/trace/script.h"
#include "state/known_memory.h"

namespace inflight::trace {

/// What is known of one workgroup's on-chip memories.
using Scratchpads = IdVector<SpaceId, state::KnownMemory>;

/// What the waves of one execution have in common.
class SharedState {
 public:
  explicit SharedState(const Script& script);

  std::shared_ptr<Scratchpads> scratchpads(WorkgroupIndex workgroup);
  /// Word `element` of `data` as `workgroup` starts with it, if `data` gives it.
  std::optional<std::int32_t> initial_word(const InitialData& data, std::uint64_t element,
                                           WorkgroupIndex workgroup) const;

  const Script& script;
  state::KnownMemory global;
  simt::RemarkLog log;
  simt::Coverage coverage{script.steps.size()};
  OutlineRecorder recorder{script};
  /// How many more steps loops may take. Each Op earns some.
  std::int64_t loop_budget = 50'000'000;

 private:
  void fill(state::KnownMemory& memory, const Buffer& buffer, WorkgroupIndex workgroup) const;

  std::map<WorkgroupIndex, std::shared_ptr<Scratchpads>> shared_scratchpads_;
};

}  // namespace inflight::trace
