#pragma once

#include <array>
#include <vector>
#include "explore/tracker.h"
#include "frontend/simt/lane_function.h"
#include "frontend/simt/wave.h"

namespace inflight::simt {

using explore::Digest;
using explore::Operator;
using explore::Term;

/// A term for each lane.
using TermRow = std::array<Term, kMaxLanes>;

/// What an instruction computes, for when that has no formula.
struct Meaning {
  std::uint64_t digest = 0;
  bool commutes = false;  ///< In its first two sources.
};

/// Runs beside a wave's interpreter in the replays of a search, and gives its values terms. An
/// instruction set adds what each instruction reads and writes. Where the interpreter knows a
/// value, its word counts, unless the term follows an option.
class LaneTracker : public explore::Tracker {
 public:
  /// How the lanes whose test holds go on.
  struct Steering {
    /// Whether they are the ones that `--branch` calls taken. Nothing if that has no say.
    std::optional<bool> taken_if;
    std::optional<bool> stays_if = std::nullopt;  ///< As in explore::Fork.
  };

  /// Those of `lanes` whose test holds. `value` has a bit for each, as the interpreter sees it.
  LaneMask settle(TermRow tests, LaneMask lanes, const Scalar& value, const Steering& steering);

 protected:
  LaneTracker(Wave& wave, unsigned width, std::size_t vector_registers);

  template <typename TermOf>
  static TermRow row_of(LaneMask lanes, const TermOf& term_of) {
    TermRow row;
    for_each_lane(lanes, [&](unsigned lane) { row[lane] = term_of(lane); });
    return row;
  }
  static TermRow uniform(Term term) {
    TermRow row;
    row.fill(term);
    return row;
  }
  LaneMask all_lanes() const { return low_bits(width_); }

  TermRow register_terms(unsigned number) const;
  void set_register(unsigned number, LaneMask lanes, const TermRow& row);
  /// Puts what the interpreter has `seen` in place of terms.
  void adopt(TermRow& row, const Lanes& seen, std::uint32_t mask = UINT32_MAX) const;
  TermRow map(Operator op, const TermRow& a, const TermRow& b, LaneMask lanes);
  TermRow extract(const TermRow& row, unsigned offset, unsigned width, LaneMask lanes);
  TermRow join(const TermRow& low, const TermRow& high, LaneMask lanes);
  TermRow select(const TermRow& tests, const TermRow& yes, const TermRow& no, LaneMask lanes);
  /// Bit n of `table` is the result where the bits of the sources spell n.
  TermRow look_up(unsigned table, std::span<const TermRow, 3> sources, LaneMask lanes);
  TermRow compute(const Arithmetic& function, const Meaning& meaning,
                  std::span<const TermRow> sources, LaneMask lanes);
  /// Clears the mark of unwritten bytes from the lanes of a result in which a mask discards them.
  void discard_masked(TermRow& row, LaneMask lanes);

  /// For one dword that shapes an Op. Returns its values, if the interpreter has not `seen` them
  /// and they are few enough to try each.
  std::optional<LaneBuffer> shape(TermRow row, LaneMask lanes, const Lanes& seen);
  /// Replaces each choice between two values with one of them.
  void decide_selects(TermRow& row, LaneMask lanes);

  /// What an access that is `offset` bytes on reads of up to four. `memory` is null for global
  /// memory.
  TermRow load(explore::TermMemory* memory, const TermRow& addresses, LaneMask lanes,
               unsigned offset, unsigned size);
  void store(explore::TermMemory* memory, const TermRow& addresses, LaneMask lanes, unsigned offset,
             unsigned size, const TermRow& data);
  /// For each global access. `addresses` are the terms of those that it has.
  void note_global(const LaneAccess& access, const TermRow& addresses, bool writes);
  static TermRow addresses_of(const LaneAccess& access);
  explore::TermMemory& private_memory() { return private_memory_; }

  /// Call before the instruction's operands are read.
  void begin_instruction();
  /// Stands for all that the instruction's Ops read of memory.
  Term sources_read();
  /// Call once it has run. Unless its terms have been stored lane by lane, what it writes other
  /// than by copying owes itself to `operands`.
  void end_instruction(Term operands, bool copies_straight = true);

 private:
  Term compute(const Arithmetic& function, const Meaning& meaning, std::array<Term, 3> sources);

  Wave& wave_;
  unsigned width_;
  std::vector<Term> registers_;
  explore::TermMemory private_memory_;
  std::uint32_t part_ = 0;  // of the instruction's forks
  bool has_stored_ = false;
};

}  // namespace inflight::simt
