#include "frontend/simt/vector_file.h"

namespace inflight::simt {
namespace {

LaneMask blend(LaneMask old, LaneMask fresh, LaneMask active) {
  return (old & ~active) | (fresh & active);
}

}  // namespace

void VectorFile::State::taint(LaneMask active, InputSet fresh) {
  inputs = (tainted & ~active) != 0 ? inputs | fresh : fresh;
  tainted = blend(tainted, fresh != 0 ? active : 0, active);
}

void VectorFile::spell_out(unsigned number) const {
  Compact& compact = compacts_[number];
  compact.is_spelt_out = true;
  const LaneMask all = low_bits(lanes_);
  if (compact.form == Form::unknown) {
    states_[number] = {0, 0, compact.inputs != 0 ? all : 0, compact.inputs};
    return;
  }
  states_[number] = {all, all};
  std::transform(compact.pattern->steps.begin(), compact.pattern->steps.begin() + lanes_,
                 bits_of(number),
                 [base = compact.base](std::uint32_t step) { return base + step; });
}

VectorFile::State& VectorFile::for_changing(unsigned number) {
  State& state = spelt_out(number);
  compacts_[number] = {.is_spelt_out = true};
  return state;
}

void VectorFile::write_some(unsigned number, LaneMask active, const Lanes& value) {
  State& state = for_changing(number);
  state.low_known = blend(state.low_known, value.known, active);
  state.high_known = blend(state.high_known, value.known, active);
  state.taint(active, value.inputs);
  if ((value.known & active) == 0) return;
  std::uint32_t* const bits = bits_of(number);
  for_each_lane(active, [&](unsigned lane) { bits[lane] = value.bits[lane]; });
}

void VectorFile::write_half(unsigned number, Part half, LaneMask active, const Lanes& value) {
  State& state = for_changing(number);
  LaneMask& known = half == Part::high ? state.high_known : state.low_known;
  const LaneMask other_known = half == Part::high ? state.low_known : state.high_known;
  known = blend(known, value.known, active);
  state.taint(active, value.inputs | ((active & ~other_known) != 0 ? state.inputs : 0));
  const unsigned shift = half == Part::high ? 16 : 0;
  std::uint32_t* const bits = bits_of(number);
  for_each_lane(active & value.known, [&](unsigned lane) {
    bits[lane] = (bits[lane] & ~(0xffffU << shift)) | (value.bits[lane] & 0xffff) << shift;
  });
}

void VectorFile::look_for_pattern(unsigned number, LanePatterns& patterns, bool only_uniform) {
  const Lanes lanes = read(number, ~LaneMask{0});
  if (lanes.known != low_bits(lanes_) || lanes.inputs != 0) return;
  if (only_uniform && lanes.bits[0] != lanes.bits[lanes_ - 1]) return;
  const Patterned found = patterns.find(lanes.bits);
  if (found.pattern == nullptr) return;
  write(number, found);
  compacts_[number].is_spelt_out = true;
}

RegisterValue VectorFile::save(unsigned number, LanePatterns& patterns) {
  if (is_forgotten(number)) return {.inputs = compacts_[number].inputs};
  if (const Patterned value = patterned(number, patterns); value.pattern != nullptr)
    return {.bits = value.base, .pattern = value.pattern};
  const State& state = spelt_out(number);
  auto lanes = std::make_shared<RegisterValue::SpeltOut>(
      RegisterValue::SpeltOut{{}, state.low_known, state.high_known, state.tainted});
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    lanes->bits[lane] =
        bits_of(number)[lane] & ((has_lane(state.low_known, lane) ? 0xffffU : 0) |
                                 (has_lane(state.high_known, lane) ? 0xffff0000U : 0));
  }
  return {.inputs = state.tainted != 0 ? state.inputs : 0, .lanes = std::move(lanes)};
}

void VectorFile::restore(unsigned number, const RegisterValue& value) {
  if (value.pattern != nullptr) return write(number, {value.pattern, value.bits});
  if (!value.lanes) return forget(number, value.inputs);
  compacts_[number] = {.is_spelt_out = true};
  states_[number] = {value.lanes->low_known, value.lanes->high_known, value.lanes->tainted,
                     value.inputs};
  std::copy_n(value.lanes->bits.begin(), lanes_, bits_of(number));
}

void VectorFile::swap(unsigned a, unsigned b) {
  std::swap(compacts_[a], compacts_[b]);
  if (!compacts_[a].is_spelt_out && !compacts_[b].is_spelt_out) return;
  std::swap(states_[a], states_[b]);
  std::swap_ranges(bits_of(a), bits_of(a) + lanes_, bits_of(b));
}

}  // namespace inflight::simt
