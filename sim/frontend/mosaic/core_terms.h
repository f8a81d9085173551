#pragma once

#include "explore/formula.h"
#include "explore/tracker.h"
#include "frontend/mosaic/module.h"
#include "frontend/mosaic/value.h"

namespace inflight::mosaic {

class Core;

/// Gives the values of one core terms, in the replays of a search. An integer gets an exact one,
/// and a vector one digest for all its lanes.
class CoreTerms : public explore::Tracker {
 public:
  using Term = explore::Term;

  CoreTerms(Core& core, WaveIndex wave);

  Term of(ValueId value);
  explore::Symbol symbol_of(ValueId value) { return {&terms(), of(value)}; }
  explore::Symbol signed_of(ValueId value);
  void set(ValueId value, Term term);

  void digest_results(const Operation& operation);
  void select(const Operation& operation);
  /// Whether a test holds. `seen` is what the interpreter makes of it, if it knows.
  bool holds(Term test, std::optional<bool> seen, std::optional<bool> stays_if = std::nullopt);
  /// Lets the interpreter know a value that shapes an Op, if that takes few enough.
  void shape(ValueId value);
  /// Call before a slice narrows a view along an axis. Returns what options add to its address.
  Term shape_slice(const View& view, std::size_t axis, ValueId start, std::int64_t size);
  void note_global(ValueId memref, const Footprint& bytes, bool writes);

  void load(ValueId result, const View& box, const Footprint& bytes,
            std::span<const ValueId> indices);
  /// These bytes start a new block of an output, and hold nothing unless options give them data.
  void begin_output(const Footprint& bytes, bool is_given);
  /// The next Op stores this value.
  void will_store(ValueId value, bool is_whole);
  /// Must see each Op, in place of `add`.
  void follow(Op& op);

 private:
  void write_back(const Transfer& transfer);

  Core& core_;

  Term stored_;
  bool stores_word_ = false;
};

}  // namespace inflight::mosaic
