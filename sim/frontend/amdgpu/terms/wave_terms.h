#pragma once

#include "frontend/amdgpu/decode/instruction.h"
#include "frontend/amdgpu/terms/instruction_forms.h"
#include "frontend/amdgpu/terms/lane_masks.h"
#include "frontend/simt/lane_tracker.h"

namespace inflight::amdgpu {

using simt::Digest;
using simt::Operator;
using simt::Term;
using simt::TermRow;

/// The terms of one wave's registers, and what each instruction does to them.
class WaveTerms final : public simt::LaneTracker {
 public:
  WaveTerms(Wave& wave, InstructionForms& forms);

  /// Runs an instruction in the interpreter, and follows it.
  void execute(const Instruction& instruction);
  /// Whether a branch that is taken if `reg` is `nonzero` is taken.
  bool branch(std::uint16_t reg, bool nonzero, const simt::Scalar& value);
  /// Whether a bit of a scalar operand is set.
  bool test_bit(const Operand& operand, unsigned bit, const simt::Scalar& value);
  /// The lanes that a write to EXEC leaves active.
  simt::LaneMask settle_exec(const simt::Scalar& value, simt::LaneMask present);

 private:
  using LaneMask = simt::LaneMask;
  using Form = InstructionForm;

  struct Write {
    Operand operand;
    unsigned dword = 0;
    LaneMask lanes = 0;
    TermRow row;
  };

  // register_terms.cpp. Writes wait for `commit`, so that all reads come first.
  Term scalar(const Operand& operand, unsigned dword = 0);
  Term number(const Operand& operand);
  TermRow lanes(const Operand& operand, unsigned dword = 0);
  TermRow wide_lanes(const Operand& operand);
  TermRow mask_bits(const Operand& operand);
  void write(const Operand& operand, unsigned dword, LaneMask active, const TermRow& row);
  void write_scalar(const Operand& operand, unsigned dword, Term term);
  void write_number(const Operand& operand, Term term);
  void write_mask(const Operand& operand, const TermRow& bits, LaneMask active);
  void commit();
  void shape(const Operand& operand, unsigned dword = 0, std::uint32_t bits = UINT32_MAX);

  // Each of these returns false for an instruction that it does not follow exactly.
  bool follow(const Instruction& instruction, const Form& form);
  // scalar_terms.cpp
  bool follow_scalar(const Instruction& instruction, const Form& form);
  void follow_scalar_arithmetic(const Instruction& instruction, const Form& form);
  Term follow_bitwise(unsigned table, const Operand& a, const Operand& b,
                      std::span<const Operand> results);
  // vector_terms.cpp
  bool follow_vector(const Instruction& instruction, const Form& form);
  void follow_lanewise(const Instruction& instruction, const Form& form);
  bool follow_cross_lane(const Instruction& instruction, const Form& form);
  bool follow_relative_move(const Instruction& instruction, const Form& form);
  TermRow first_source(const Instruction& instruction, LaneMask& writing);
  // memory_terms.cpp
  void shape_operands(const Instruction& instruction);
  bool follow_memory(const Instruction& instruction);
  void follow_part(const Instruction& instruction, const simt::LaneAccess& access,
                   explore::TermMemory* memory, const Operand& data, unsigned first_result);
  TermRow global_addresses(const Instruction& instruction, LaneMask active);

  void spoil_from(Operand first);
  void place_variables();
  std::optional<bool> loop_behind_exec();
  /// For each lane, a digest of the instruction's operands.
  std::array<Digest, simt::kMaxLanes> digest_operands(const Instruction& instruction,
                                                      const Form& form);
  void write_opaque(const Instruction& instruction, std::array<Digest, simt::kMaxLanes> digests,
                    LaneMask active);

  Wave& wave_;
  std::array<Term, sgpr::kCount> scalars_;
  LaneMasks masks_;
  std::vector<Write> writes_;
  InstructionForms& forms_;
};

}  // namespace inflight::amdgpu
