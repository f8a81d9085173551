#pragma once

#include <cstdint>

#include "frontend/ptx/parse/module.h"
#include "frontend/ptx/target.h"
#include "frontend/simt/inputs.h"
#include "frontend/simt/vector_file.h"

namespace inflight::ptx {

using simt::for_each_lane;
using simt::has_lane;
using simt::LaneMask;
using simt::Lanes;
using simt::Scalar;

constexpr LaneMask kAllLanes = simt::low_bits(kLanes);
using Row = simt::LaneBuffer;

/// A warp's registers, read and written through operands. A predicate holds 0 or 1 in each lane.
class Registers {
 public:
  Registers(std::size_t words, simt::LanePatterns& patterns)
      : file_(static_cast<unsigned>(words), kLanes, simt::Inputs::kUnset), patterns_(patterns) {}

  /// One word of a register or an immediate; `spare` may be used to hold it.
  Lanes read(const Operand& operand, unsigned word, LaneMask lanes, Row& spare) const {
    if (word < operand.words) return file_.read(operand.word + word, lanes);
    const bool is_given = operand.is(Operand::Kind::immediate) && word < 2;
    std::fill_n(spare.begin(), kLanes,
                is_given ? static_cast<std::uint32_t>(operand.value >> 32 * word) : 0);
    return {spare.data(), kAllLanes, 0};
  }
  /// The low 64 bits in one lane.
  Scalar read_lane(const Operand& operand, unsigned lane) const;
  /// A bit for each lane.
  Scalar read_predicate(const Operand& operand, LaneMask lanes) const;
  InputSet inputs_of(const Operand& operand, LaneMask lanes) const {
    InputSet inputs = 0;
    for_each_register(operand,
                      [&](const Operand& reg) { inputs |= file_.read(reg.word, lanes).inputs; });
    return inputs;
  }

  void write(const Operand& operand, unsigned word, LaneMask lanes, const Lanes& value) {
    if (word < operand.words) file_.write(operand.word + word, lanes, value);
  }
  /// The same 64 bits in every lane.
  void fill(const Operand& operand, LaneMask lanes, const Scalar& value);
  void write_predicate(const Operand& operand, LaneMask lanes, const Scalar& mask);
  void forget(const Operand& operand, LaneMask lanes, InputSet inputs) {
    for (unsigned word = operand.word; word < operand.word + operand.words; ++word) {
      lanes == kAllLanes ? file_.forget(word, inputs)
                         : file_.write(word, lanes, {nullptr, 0, inputs});
    }
    for (const Operand& part : operand.parts) forget(part, lanes, inputs);
  }

  void copy(const Operand& to, unsigned to_word, const Operand& from, unsigned from_word,
            LaneMask lanes);

  simt::LanePatterns& patterns() const { return patterns_; }
  simt::RegisterValue save(unsigned word) { return file_.save(word, patterns_); }
  void restore(unsigned word, const simt::RegisterValue& value) { file_.restore(word, value); }

  // Short cuts for when every lane runs.

  void forget(RegisterRange range, InputSet inputs) {
    file_.forget(range.first, range.count, inputs);
  }
  /// If no lane of a register is known, what it depends on; else 0.
  InputSet wholly_unknown(const Operand& operand) const {
    return operand.words != 0 && file_.is_forgotten(operand.word) ? file_.inputs(operand.word) : 0;
  }
  InputSet inputs_of(const Operand& operand) const {
    return operand.words != 0 ? file_.inputs(operand.word) : 0;
  }
  simt::Patterned patterned(const Operand& operand, unsigned word, bool only_uniform) const {
    if (word < operand.words) return file_.patterned(operand.word + word, patterns_, only_uniform);
    return uniform(static_cast<std::uint64_t>(operand.value) >> 32 * word);
  }
  void write(const Operand& operand, unsigned word, const simt::Patterned& value) {
    if (word < operand.words) file_.write(operand.word + word, value);
  }
  static simt::Patterned uniform(std::uint64_t value) {
    return {&simt::LanePatterns::kUniform, static_cast<std::uint32_t>(value)};
  }
  static bool is_uniform(const simt::Patterned& value) {
    return value.pattern != nullptr && value.pattern->span == 0;
  }

 private:
  mutable simt::VectorFile file_;  // looking for a pattern remembers it
  simt::LanePatterns& patterns_;
};

/// Collects up to 64 bits for each lane, one lane at a time.
class LaneResults {
 public:
  void set(unsigned lane, const Scalar& value) {
    low_[lane] = static_cast<std::uint32_t>(value.bits);
    high_[lane] = static_cast<std::uint32_t>(value.bits >> 32);
    if (value.is_known(UINT32_MAX)) low_known_ |= LaneMask{1} << lane;
    if (value.is_known(~std::uint64_t{UINT32_MAX})) high_known_ |= LaneMask{1} << lane;
    inputs_ |= value.inputs;
  }
  void write_to(Registers& registers, const Operand& operand, LaneMask lanes) const {
    registers.write(operand, 0, lanes, {low_.data(), low_known_, inputs_});
    registers.write(operand, 1, lanes, {high_.data(), high_known_, inputs_});
  }

 private:
  Row low_{};
  Row high_{};
  LaneMask low_known_ = 0;
  LaneMask high_known_ = 0;
  InputSet inputs_ = 0;
};

}  // namespace inflight::ptx
