#include "frontend/amdgpu/alu/lanewise.h"
#include "frontend/amdgpu/decode/shortcuts.h"
#include "frontend/simt/arithmetic.h"

namespace inflight::amdgpu {
namespace {

using simt::LanePattern;
using simt::LanePatterns;
using simt::Patterned;

/// Bit n is set if source n is merely added to the rest, so that its pattern carries over.
unsigned added_sources(const Instruction& instruction) {
  constexpr std::pair<std::string_view, unsigned> kAdders[] = {
      {"v_add_nc_u32", 0b011},   {"v_add_nc_i32", 0b011},    {"v_add_nc_u64", 0b011},
      {"v_add3_u32", 0b111},     {"v_sub_nc_u32", 0b001},    {"v_sub_nc_i32", 0b001},
      {"v_sub_nc_u64", 0b001},   {"v_subrev_nc_u32", 0b010}, {"v_lshl_add_u32", 0b100},
      {"v_lshl_add_u64", 0b100}, {"v_mad_u32", 0b100},       {"v_mad_u32_u24", 0b100},
      {"v_xad_u32", 0b100}};
  for (const auto& [name, sources] : kAdders) {
    const Opcode* adder = OpcodeTable::instance().find(name);
    if (adder->arithmetic.once == instruction.opcode->arithmetic.once) return sources;
  }
  return 0;
}

/// The function is applied once, to the bases.
template <unsigned kSources>
bool compute_once(Wave& wave, const Instruction& instruction) {
  const Arithmetic& function = instruction.opcode->arithmetic;
  std::array<std::uint64_t, 3> bases{};
  const LanePattern* pattern = &LanePatterns::kUniform;
  std::uint64_t lowest_step = 0;
  for (unsigned i = 0; i < kSources; ++i) {
    const bool is_added = (instruction.added_sources >> i & 1) != 0;
    const PatternedOperand source =
        read_patterned(wave, instruction.in[i], function.source_bytes[i] == 8, !is_added);
    bases[i] = source.base;
    if (source.pattern == &LanePatterns::kUniform) continue;
    if (source.pattern == nullptr || !is_added) return false;
    const Patterned sum = pattern == &LanePatterns::kUniform
                              ? Patterned{source.pattern}
                              : wave.patterns().sum(*pattern, *source.pattern);
    if (sum.pattern == nullptr) return false;
    pattern = sum.pattern;
    lowest_step += sum.base;
  }
  const std::uint64_t base = function.once(bases[0], bases[1], bases[2]) + lowest_step;
  const Patterned low{pattern, static_cast<std::uint32_t>(base)};
  simt::VectorFile& vectors = wave.registers.vectors();
  if (function.result_bytes == 8) {
    if (low.wraps()) return false;
    vectors.write(instruction.out[0].reg + 1,
                  {&LanePatterns::kUniform, static_cast<std::uint32_t>(base >> 32)});
  }
  vectors.write(instruction.out[0].reg, low);
  return true;
}

bool look_up_once(Wave& wave, const Instruction& instruction) {
  std::array<std::uint64_t, 3> in{};
  for (unsigned i = 0; i < in.size(); ++i) {
    const PatternedOperand source = read_patterned(wave, instruction.in[i], false, true);
    if (source.pattern != &LanePatterns::kUniform) return false;
    in[i] = static_cast<std::uint32_t>(source.base);
  }
  const auto result = static_cast<std::uint32_t>(
      simt::arithmetic::look_up(instruction.modifiers.truth_table, in[0], in[1], in[2]));
  wave.registers.vectors().write(instruction.out[0].reg, {&LanePatterns::kUniform, result});
  return true;
}

bool move_whole(Wave& wave, const Instruction& instruction) {
  const Operand& from = instruction.in[0];
  const Operand& to = instruction.out[0];
  simt::VectorFile& vectors = wave.registers.vectors();
  for (unsigned i = 0; i < to.count; ++i) {
    if (from.kind == Operand::Kind::vector) {
      const unsigned source = from.reg + i;
      if (!vectors.is_forgotten(source) &&
          vectors.patterned(source, wave.patterns()).pattern == nullptr) {
        return false;
      }
      vectors.copy(source, to.reg + i);
    } else if (const Scalar value = wave.registers.read_dword(from, i);
               value.is_known() && value.inputs == 0) {
      vectors.write(to.reg + i, {&LanePatterns::kUniform, static_cast<std::uint32_t>(value.bits)});
    } else {
      return false;
    }
  }
  return true;
}

bool read_lane_zero(Wave& wave, const Instruction& instruction) {
  const Patterned value =
      wave.registers.vectors().patterned(instruction.in[0].reg, wave.patterns(), true);
  if (value.pattern == nullptr) return false;
  wave.registers.set_scalar(instruction.out[0].reg,
                            Scalar::of(value.base + value.pattern->steps[0]));
  return true;
}

bool has_whole_dwords(const Arithmetic& function, const Operand& result) {
  return function.sources > 0 && function.result_bytes == 4 * result.count &&
         std::ranges::all_of(std::span(function.source_bytes).first(function.sources),
                             [](unsigned bytes) { return bytes >= 4; });
}

/// A pair of registers may be moved dword by dword if it does not half overlap its destination.
bool moves_in_order(const Operand& from, const Operand& to) {
  return to.count <= 2 &&
         (from.kind != Operand::Kind::vector ||
          (from.count == to.count && (to.count == 1 || from.reg % 2 == to.reg % 2)));
}

}  // namespace

void choose_alu_shortcut(Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  const Operand& result = instruction.out[0];
  if (instruction.run != opcode.run || instruction.modifiers.clamp || !is_plain(result) ||
      !std::ranges::all_of(instruction.in, is_plain)) {
    return;
  }
  if (&opcode == OpcodeTable::instance().find("v_readfirstlane_b32") &&
      result.kind == Operand::Kind::scalar && instruction.in[0].kind == Operand::Kind::vector) {
    instruction.run = run_shortcut<read_lane_zero>;
  }
  if (result.kind != Operand::Kind::vector) return;
  if (opcode.run == lanewise::run_move && moves_in_order(instruction.in[0], result)) {
    instruction.run = run_shortcut<move_whole>;
  } else if (opcode.run == lanewise::run_truth_table && opcode.arithmetic.result_bytes == 4) {
    instruction.run = run_shortcut<look_up_once>;
  } else if ((opcode.run == lanewise::run_arithmetic || opcode.run == lanewise::run_and) &&
             has_whole_dwords(opcode.arithmetic, result)) {
    constexpr Handler kBySources[] = {run_shortcut<compute_once<1>>, run_shortcut<compute_once<2>>,
                                      run_shortcut<compute_once<3>>};
    instruction.run = kBySources[opcode.arithmetic.sources - 1];
    instruction.added_sources = static_cast<std::uint8_t>(added_sources(instruction));
  }
}

}  // namespace inflight::amdgpu
