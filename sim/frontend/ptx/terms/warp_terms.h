#pragma once

#include <vector>
#include "frontend/ptx/exec/instruction.h"
#include "frontend/simt/lane_tracker.h"

namespace inflight::ptx {

using simt::Digest;
using simt::Operator;
using simt::Term;
using simt::TermRow;

/// The terms of one warp's registers, and what each instruction does to them.
class WarpTerms final : public simt::LaneTracker {
 public:
  explicit WarpTerms(Warp& warp);

  /// Call for each instruction, before its guard is applied. Returns the lanes that run it, if its
  /// guard is a fork.
  std::optional<simt::LaneMask> begin(const Instruction& instruction, simt::LaneMask lanes);
  /// Runs it in the interpreter, and follows it.
  void execute(const Instruction& instruction);

 private:
  using LaneMask = simt::LaneMask;
  using Digests = std::array<Digest, kLanes>;

  struct Write {
    unsigned word = 0;
    LaneMask lanes = 0;
    TermRow row;
  };

  // Registers. Writes wait for `commit`, so that all reads come first.
  TermRow word_of(const Operand& operand, unsigned word = 0);
  TermRow value_of(const Operand& operand);
  void write_word(const Operand& operand, unsigned word, const TermRow& row, LaneMask lanes);
  void write_value(const Operand& operand, const TermRow& row);
  void commit();

  // Each of these returns false for an instruction that it does not follow exactly.
  // register_terms.cpp
  bool follow_pure(const Instruction& instruction);
  void follow_function(const Instruction& instruction);
  bool follow_move(const Instruction& instruction);
  bool follow_conversion(const Instruction& instruction);
  bool follow_shuffle(const Instruction& instruction);
  bool follow_vote(const Instruction& instruction);
  // memory_terms.cpp
  void shape_operands(const Instruction& instruction);
  void shape(const Operand& operand, LaneMask lanes);
  bool follow_access(const Instruction& instruction);
  void move_elements(const Instruction& instruction, explore::TermMemory* memory,
                     const TermRow& addresses, LaneMask lanes);
  void note_global_copy(const Instruction& instruction);
  TermRow addresses_in(const Operand& address);

  Digests digest_operands(const Instruction& instruction);
  void write_opaque(const Instruction& instruction, const Digests& digests);

  Warp& warp_;
  std::string_view name_;  ///< Of the instruction, without its qualifiers.
  /// The lanes whose terms it may change. If its guard is no fork, that chooses among them.
  LaneMask lanes_ = 0;
  std::optional<TermRow> guard_;
  std::vector<Write> writes_;
  std::uint64_t reductions_ = 0;
};

}  // namespace inflight::ptx
