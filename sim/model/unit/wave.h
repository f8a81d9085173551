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
  /// The wave goes on at `time`, having observed `value`; `by` is what let it.
  virtual void wake(Wave& wave, Cycle time, std::int64_t value, const Issue& by) = 0;
  /// The same from outside the unit, which has not had the cycle `time` yet.
  virtual void answer(Wave& wave, Cycle time, std::int64_t value, const Issue& by) = 0;
  /// Something that the wave may be held by has got its time.
  virtual void retry(Wave& wave, Cycle now) = 0;
};

/// A resident wave, as the sequencer sees it.
struct alignas(64) Wave {
  /// A register's ready time from this on stands for a transfer that has none yet, by its ticket.
  static constexpr Cycle kFirstTicket = Cycle{1} << 63;

  /// What a wave needs of its transfers, when the time of that is not known.
  enum class Held : std::uint8_t { no, for_operands, for_op };

  /// Its Op, as issued at its present time.
  Issue issue() const { return {op->site, time, index}; }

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
  Held held = Held::no;
  WaveIndex index = 0;
  WorkgroupIndex workgroup = 0;
  Waker* waker = nullptr;
  Cycle begin = 0;
  Cycle compute_cycles = 0;
};

}  // namespace inflight::model
