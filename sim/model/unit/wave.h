#pragma once

#include <memory>

#include "model/events.h"
#include "op/program.h"

namespace inflight::model {

struct Wave;

/// Takes back a wave that was blocked.
class Waker {
 public:
  virtual ~Waker() = default;
  /// The wave goes on at `time`, having observed `value`; `by` is the instruction that let it.
  virtual void wake(Wave& wave, Cycle time, std::int64_t value, const Site* by) = 0;
};

/// A resident wave, as the sequencer sees it.
struct alignas(64) Wave {
  // What every instruction needs comes first, and fills one line of the host's cache.
  std::unique_ptr<Stream> stream;
  /// Fetched, but not yet issued; or the one that it is blocked on.
  const Op* op = nullptr;
  Cycle time = 0;     ///< Every cycle before this one has been accounted for.
  Cycle fetched = 0;  ///< When a compact `op` began to wait for its operands.
  Cycle issue_cycles = 0;
  Wave* next_in_line = nullptr;
  std::uint32_t slot = 0;  ///< Among the unit's waves.
  std::uint32_t simd = 0;
  RegisterTable<Cycle> register_ready;
  /// Some interlock has been turned off for a counter that pipes raise.
  bool counts_results = false;

  WaveIndex index = 0;
  WorkgroupIndex workgroup = 0;
  Waker* waker = nullptr;
  Cycle begin = 0;
  Cycle compute_cycles = 0;
};

}  // namespace inflight::model
