#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "op/op.h"

namespace inflight::model {

enum class Cause : std::uint8_t {
  wait,  ///< A counter wait; the stall's `row` is the counter.
  barrier,
  semaphore,
  flag,
  counter_full,  ///< `row` is the counter.
  queue_full,    ///< `row` is the engine.
  dependency,    ///< An operand is not ready.
  pipe,          ///< `row` is the pipe.
  issue,         ///< Other waves have the SIMD's issue slots.
  branch,
  sleep,
  drain,  ///< The wave has ended, but its transfers have not.
};

/// One run of an instruction.
struct Issue {
  const Site* site = nullptr;
  Cycle time = 0;
  WaveIndex wave = 0;
};

/// An interval in which a wave could not issue. One wave's stalls never overlap.
struct Stall {
  WaveIndex wave = 0;
  Cycle begin = 0;
  Cycle end = 0;
  Cause cause = Cause::wait;
  std::uint8_t row = 0;
  const Site* site = nullptr;
  Issue awaited = {};  ///< The transfer or signal that ended it, if one did.
};

/// Many stalls of one instruction, of any waves. Reported once, when the run is over.
struct StallSum {
  Cycle cycles = 0;
  Cause cause = Cause::issue;
  std::uint8_t row = 0;
  const Site* site = nullptr;
};

/// A transfer, from its issue to its completion. Reported once its end is known, which is no later
/// than that end.
struct Flight {
  WaveIndex wave = 0;
  std::uint64_t number = 0;  ///< Among the wave's transfers.
  std::uint32_t unit = 0;
  Cycle begin = 0;
  Cycle end = 0;
  const Site* site = nullptr;
  OperationId operation{};
  std::uint64_t bytes = 0;
  bool is_copy = false;
  /// For how much longer it took the ports of scratchpads because its words share banks.
  /// Only its issue tells.
  Cycle conflict_cycles = 0;
};

/// How full a counter or a queue got.
struct Fill {
  std::uint32_t peak = 0;
  Cycle full_cycles = 0;
};

/// A wave's life. Its issue cycles, compute cycles and stalls add up to it.
struct WaveSpan {
  WaveIndex wave = 0;
  Cycle begin = 0;
  Cycle end = 0;
  Cycle issue_cycles = 0;
  Cycle compute_cycles = 0;
  std::span<const Fill> counters;  ///< By CounterId.
  std::span<const Fill> queues;    ///< By EngineId.
};

struct WorkgroupSpan {
  WorkgroupIndex workgroup = 0;
  std::uint32_t unit = 0;
  Cycle begin = 0;
  Cycle end = 0;
};

/// The work that one instance of a resource did. Reported once, when the run is over.
struct Usage {
  enum class Kind : std::uint8_t { pipe, engine, scratchpad, cache, memory, link };
  Kind kind = Kind::pipe;
  std::string name;
  double busy_cycles = 0;
  std::uint64_t bytes = 0;
  Cycle computing_cycles = 0;  ///< Of an engine, those in which it multiplied and did not copy.
};

/// How many workgroups one unit held. Reported once, when the run is over.
struct Residency {
  std::uint32_t peak = 0;
  Cycle full_cycles = 0;
};

/// Hears what the model does. One wave's events come in order of time; those of different waves
/// come only roughly so.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on(const Stall& stall) = 0;
  /// The flight has no end yet.
  virtual void on_issue(const Flight& flight) = 0;
  virtual void on(const Flight& flight) = 0;
  virtual void on(const WaveSpan& span) = 0;
  virtual void on(const WorkgroupSpan& span) = 0;
  virtual void on(const Usage& usage) = 0;
  virtual void on(const Residency& residency) = 0;

  /// If so, stalls for operands, issue slots and pipes may come in sums instead, which is quicker.
  virtual bool accepts_sums() const { return false; }
  virtual void on_sum(const StallSum& /*sum*/) {}
};

}  // namespace inflight::model
