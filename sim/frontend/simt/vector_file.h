#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "frontend/simt/lane_patterns.h"
#include "frontend/simt/register_value.h"
#include "frontend/simt/values.h"

namespace inflight::simt {

/// A wave's vector registers: 32 bits a lane, each half of which may be unknown.
///
/// Most registers are wholly unknown or follow a pattern. Those are kept in compact form, and spelt
/// out lane by lane only when something reads them that way.
class VectorFile {
 public:
  enum class Part : std::uint8_t { whole, low, high };

  /// Waves are a multiple of this wide, which gives loops a length that compilers can vectorise.
  static constexpr unsigned kChunk = 32;

  /// Everything starts unknown, depending on `inputs`.
  VectorFile(unsigned registers, unsigned lanes, InputSet inputs)
      : lanes_(lanes),
        compacts_(registers, {.inputs = inputs, .form = Form::unknown}),
        states_(registers),
        bits_(std::size_t{registers} * lanes) {}

  /// The inputs are those of the lanes in `of_interest`. A half stays where it is in the word.
  Lanes read(unsigned number, LaneMask of_interest, Part part = Part::whole) const {
    const State& state = spelt_out(number);
    const LaneMask known = (part == Part::high ? ~LaneMask{0} : state.low_known) &
                           (part == Part::low ? ~LaneMask{0} : state.high_known);
    return {bits_of(number), known, (state.tainted & of_interest) != 0 ? state.inputs : 0};
  }

  /// `value.bits` is read only if some active lane is known, and must not be this register's.
  void write(unsigned number, LaneMask active, const Lanes& value) {
    if (active != low_bits(lanes_)) {
      write_some(number, active, value);
    } else if ((value.known & active) == 0) {
      forget(number, value.inputs);
    } else {
      compacts_[number] = {.is_spelt_out = true};
      const LaneMask known = value.known & active;
      states_[number] = {known, known, value.inputs != 0 ? active : 0, value.inputs};
      for (unsigned lane = 0; lane < lanes_; lane += kChunk) {
        std::memcpy(bits_of(number) + lane, value.bits + lane, kChunk * sizeof *value.bits);
      }
    }
  }
  /// Puts the low 16 bits of `value` in one half, and keeps the other.
  void write_half(unsigned number, Part half, LaneMask active, const Lanes& value);

  // The rest works on every lane.

  void forget(unsigned number, InputSet inputs) {
    compacts_[number] = {.inputs = inputs, .form = Form::unknown};
  }
  void forget(unsigned first, unsigned count, InputSet inputs) {
    std::fill_n(compacts_.begin() + first, count, Compact{.inputs = inputs, .form = Form::unknown});
  }
  bool is_forgotten(unsigned number) const { return compacts_[number].form == Form::unknown; }
  InputSet inputs(unsigned number) const {
    const Compact& compact = compacts_[number];
    return compact.form != Form::lanes ? compact.inputs : read(number, ~LaneMask{0}).inputs;
  }

  /// The register's pattern, if all of it is known and owes nothing to an input. With
  /// `only_uniform`, no time is spent on finding another.
  Patterned patterned(unsigned number, LanePatterns& patterns, bool only_uniform = false) {
    const Compact& compact = compacts_[number];
    if (compact.form == Form::lanes) look_for_pattern(number, patterns, only_uniform);
    return {compact.pattern, compact.base};
  }
  void write(unsigned number, const Patterned& value) {
    compacts_[number] = {.pattern = value.pattern, .base = value.base, .form = Form::patterned};
  }

  RegisterValue save(unsigned number, LanePatterns& patterns);
  void restore(unsigned number, const RegisterValue& value);
  void swap(unsigned a, unsigned b);
  void copy(unsigned from, unsigned to) {
    compacts_[to] = compacts_[from];
    if (compacts_[to].form == Form::lanes) {
      states_[to] = states_[from];
      std::memmove(bits_of(to), bits_of(from), lanes_ * sizeof bits_[0]);
    } else {
      compacts_[to].is_spelt_out = false;
    }
  }

 private:
  enum class Form : std::uint8_t { lanes, patterned, unknown };
  struct Compact {
    const LanePattern* pattern = nullptr;
    InputSet inputs = 0;
    std::uint32_t base = 0;
    Form form = Form::lanes;
    bool is_spelt_out = false;  // its State and bits are up to date
  };
  struct State {
    LaneMask low_known = 0;
    LaneMask high_known = 0;
    LaneMask tainted = 0;  // the lanes that `inputs` speaks of
    InputSet inputs = 0;

    void taint(LaneMask active, InputSet fresh);
  };

  std::uint32_t* bits_of(unsigned number) const { return &bits_[std::size_t{number} * lanes_]; }
  State& spelt_out(unsigned number) const {
    if (!compacts_[number].is_spelt_out) spell_out(number);
    return states_[number];
  }
  void spell_out(unsigned number) const;
  State& for_changing(unsigned number);
  void write_some(unsigned number, LaneMask active, const Lanes& value);
  void look_for_pattern(unsigned number, LanePatterns& patterns, bool only_uniform);

  unsigned lanes_;
  mutable std::vector<Compact> compacts_;
  mutable std::vector<State> states_;
  mutable std::vector<std::uint32_t> bits_;
};

}  // namespace inflight::simt
