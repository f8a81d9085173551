#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <string>
#include <vector>

#include "frontend/amdgpu/alu/vector_modes.h"
#include "frontend/amdgpu/decode/opcode.h"
#include "frontend/amdgpu/decode/operand.h"

namespace inflight::amdgpu {

struct Selection;

struct Modifiers {
  std::int64_t offset = 0;  ///< Also `offset0`.
  std::int64_t offset1 = 0;
  std::uint8_t truth_table = 0;
  bool clamp = false;
  bool scale_offset = false;
  bool offen = false;
  bool idxen = false;
  bool returns = false;  ///< An atomic gives back the old value.
  MemoryScope scope = MemoryScope::wave;
};

/// Where a memory instruction's operands lie among its sources.
enum MemoryOperand : std::uint8_t { kAddress, kData, kSecondData, kBase, kScalarOffset };

/// An instruction, decoded for one setting of the VGPR banks.
struct Instruction {
  Handler run = nullptr;
  const Opcode* opcode = nullptr;
  /// What it amounts to, unless its handler emits Ops of its own.
  Op op;
  std::array<Operand, 2> out;
  std::array<Operand, 6> in;
  bool writes_exec = false;
  std::uint8_t added_sources = 0;  ///< See alu_shortcuts.cpp.
  Modifiers modifiers;
  std::uint32_t index = 0;   ///< Of its statement.
  std::uint32_t target = 0;  ///< Of a branch.
  std::shared_ptr<const Selection> selection;
  /// The two halves of a dual instruction.
  std::vector<Instruction> halves;
  boost::container::small_vector<Wait, 2> waits;
  boost::container::small_vector<RegisterRange, 4> reads;
  boost::container::small_vector<RegisterRange, 2> writes;
  /// Why it cannot be replayed or, if it can, a warning to give when it runs.
  std::string problem;

  unsigned line() const { return op.site->line; }
  /// A loop may poll with an atomic that returns, as it may with a load.
  simt::Role role() const { return modifiers.returns ? simt::Role::load : opcode->role; }
};

}  // namespace inflight::amdgpu
