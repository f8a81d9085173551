#pragma once

#include <cstring>
#include <vector>

#include "frontend/slice/values.h"

namespace inflight::slice {

/// A wave's vector registers: 32 bits a lane, each half of which may be unknown.
class VectorFile {
 public:
  enum class Part : std::uint8_t { whole, low, high };

  /// Everything starts unknown, depending on `inputs`.
  VectorFile(unsigned registers, unsigned lanes, InputSet inputs)
      : lanes_(lanes),
        states_(registers, {.tainted = low_bits(lanes), .inputs = inputs}),
        bits_(std::size_t{registers} * lanes) {}

  /// The inputs are those of the lanes in `of_interest`. A half stays where it is in the word.
  Lanes read(unsigned number, LaneMask of_interest, Part part = Part::whole) const {
    const State& state = states_[number];
    const LaneMask known = (part == Part::high ? ~LaneMask{0} : state.low_known) &
                           (part == Part::low ? ~LaneMask{0} : state.high_known);
    return {&bits_[std::size_t{number} * lanes_], known,
            (state.tainted & of_interest) != 0 ? state.inputs : 0};
  }

  /// `value.bits` is read only if some active lane is known, and must not be this register's.
  void write(unsigned number, LaneMask active, const Lanes& value) {
    State& state = states_[number];
    state.low_known = blend(state.low_known, value.known, active);
    state.high_known = blend(state.high_known, value.known, active);
    taint(state, active, value.inputs);
    if ((value.known & active) == 0) return;
    std::uint32_t* const bits = &bits_[std::size_t{number} * lanes_];
    if (active != low_bits(lanes_)) {
      for_each_lane(active, [&](unsigned lane) { bits[lane] = value.bits[lane]; });
      return;
    }
    for (unsigned lane = 0; lane < lanes_; lane += kChunk) {
      std::memcpy(bits + lane, value.bits + lane, kChunk * sizeof *bits);
    }
  }

  /// Puts the low 16 bits of `value` in one half, and keeps the other.
  void write_half(unsigned number, Part half, LaneMask active, const Lanes& value) {
    State& state = states_[number];
    LaneMask& known = half == Part::high ? state.high_known : state.low_known;
    const LaneMask other_known = half == Part::high ? state.low_known : state.high_known;
    known = blend(known, value.known, active);
    taint(state, active, value.inputs | ((active & ~other_known) != 0 ? state.inputs : 0));
    const unsigned shift = half == Part::high ? 16 : 0;
    std::uint32_t* const bits = &bits_[std::size_t{number} * lanes_];
    for_each_lane(active & value.known, [&](unsigned lane) {
      bits[lane] = (bits[lane] & ~(0xffffU << shift)) | (value.bits[lane] & 0xffff) << shift;
    });
  }

  /// Exchanges two registers whole, in every lane.
  void swap(unsigned a, unsigned b) {
    std::swap(states_[a], states_[b]);
    std::uint32_t* const first = &bits_[std::size_t{a} * lanes_];
    std::swap_ranges(first, first + lanes_, &bits_[std::size_t{b} * lanes_]);
  }
  void copy(unsigned from, unsigned to) {
    states_[to] = states_[from];
    std::memcpy(&bits_[std::size_t{to} * lanes_], &bits_[std::size_t{from} * lanes_],
                lanes_ * sizeof bits_[0]);
  }

  /// Waves are a multiple of this wide, which gives loops a length that compilers can vectorise.
  static constexpr unsigned kChunk = 32;

 private:
  struct State {
    LaneMask low_known = 0;
    LaneMask high_known = 0;
    LaneMask tainted = 0;  // the lanes that `inputs` speaks of
    InputSet inputs = 0;
  };

  static LaneMask blend(LaneMask old, LaneMask fresh, LaneMask active) {
    return (old & ~active) | (fresh & active);
  }
  static void taint(State& state, LaneMask active, InputSet inputs) {
    state.inputs = (state.tainted & ~active) != 0 ? state.inputs | inputs : inputs;
    state.tainted = blend(state.tainted, inputs != 0 ? active : 0, active);
  }

  unsigned lanes_;
  std::vector<State> states_;
  std::vector<std::uint32_t> bits_;
};

}  // namespace inflight::slice
