// Instructions that compute each lane's result from that lane's sources.

#include "frontend/simt/arithmetic.h"
#include "frontend/ptx/exec/functions.h"
#include "frontend/ptx/exec/warp.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;
using simt::Role;

using Result = simt::LaneResult;

void evaluate(const Warp& warp, const Instruction& instruction, Result& result) {
  const auto read = [&](unsigned i, unsigned word, Row& spare) {
    return warp.registers.read(instruction[i + 1], word, warp.lanes(), spare);
  };
  simt::evaluate(instruction.arithmetic, warp.lanes(), kLanes, read, result);
}

/// Most arithmetic is on data, which is not known.
bool stays_unknown(Registers& registers, const Instruction& instruction) {
  const std::span sources = std::span(instruction.operands).subspan(1);
  if (std::ranges::none_of(
          sources, [&](const Operand& source) { return registers.wholly_unknown(source) != 0; }))
    return false;
  InputSet inputs = 0;
  for (const Operand& source : sources) inputs |= registers.inputs_of(source);
  registers.forget(instruction[0], kAllLanes, inputs);
  return true;
}

/// Most of the rest is the same in every lane, or adds such a value to an address.
template <unsigned kSources>
bool computes_once(Registers& registers, const Instruction& instruction) {
  const simt::Arithmetic& function = instruction.arithmetic;
  const simt::LanePattern* pattern = &simt::LanePatterns::kUniform;
  std::array<std::uint64_t, 3> sources{};
  for (unsigned i = 0; i < kSources; ++i) {
    const bool may_vary = instruction.is_addition && pattern->span == 0;
    const simt::Patterned low = registers.patterned(instruction[i + 1], 0, !may_vary);
    if (!Registers::is_uniform(low)) {
      if (!may_vary || low.pattern == nullptr || low.wraps()) return false;
      pattern = low.pattern;
    }
    sources[i] = low.base;
    if (function.source_bytes[i] != 8) continue;
    const simt::Patterned high = registers.patterned(instruction[i + 1], 1, true);
    if (!Registers::is_uniform(high)) return false;
    sources[i] |= std::uint64_t{high.base} << 32;
  }
  const std::uint64_t result = function.once(sources[0], sources[1], sources[2]);
  const simt::Patterned low{pattern, static_cast<std::uint32_t>(result)};
  if (low.wraps()) return false;
  registers.write(instruction[0], 0, low);
  registers.write(instruction[0], 1, Registers::uniform(result >> 32));
  return true;
}

/// A short cut for a patterned index times a stride, if the product is too small for signs to
/// matter.
bool scales_index(Registers& registers, const Instruction& instruction) {
  if (!instruction.is_wide_product) return false;
  const simt::Patterned index = registers.patterned(instruction[1], 0, false);
  const simt::Patterned factor = registers.patterned(instruction[2], 0, true);
  if (index.pattern == nullptr || index.wraps() || !Registers::is_uniform(factor) ||
      std::uint64_t{index.base + index.pattern->span} * factor.base > INT32_MAX)
    return false;
  const simt::LanePattern* const steps =
      registers.patterns().sum(simt::LanePatterns::kUniform, *index.pattern, factor.base).pattern;
  if (steps == nullptr) return false;
  registers.write(instruction[0], 0, simt::Patterned{steps, index.base * factor.base});
  registers.write(instruction[0], 1, Registers::uniform(0));
  return true;
}

bool takes_shortcut(Registers& registers, const Instruction& instruction) {
  constexpr std::array kBySources = {computes_once<1>, computes_once<2>, computes_once<3>};
  return kBySources[instruction.arithmetic.sources - 1](registers, instruction) ||
         stays_unknown(registers, instruction) || scales_index(registers, instruction);
}

[[gnu::noinline]] void compute_each_lane(Warp& warp, const Instruction& instruction) {
  Result result;
  evaluate(warp, instruction, result);
  const Operand& destination = instruction[0];
  warp.registers.write(destination, 0, warp.lanes(),
                       {result.low.data(), result.low_known, result.inputs});
  const LaneMask high_known = instruction.arithmetic.result_bytes == 8 ? result.known : 0;
  warp.registers.write(destination, 1, warp.lanes(),
                       {result.high.data(), high_known, result.inputs});
}

// Truth tables for simt::bitwise.
constexpr std::uint32_t kAnd = 0b1000;
constexpr std::uint32_t kOr = 0b1110;
constexpr std::uint32_t kXor = 0b0110;
constexpr std::uint32_t kFirst = 0b1100;

/// One known side can settle it, as in "lane 0 and a loaded flag".
void run_logic(Warp& warp, const Instruction& instruction) {
  Registers& registers = warp.registers;
  registers.write_predicate(
      instruction[0], warp.lanes(),
      simt::bitwise(instruction.truth_table, registers.read_predicate(instruction[1], warp.lanes()),
                    registers.read_predicate(instruction[2], warp.lanes())));
}

/// A comparison that is combined with a predicate, or that also writes its negation.
void run_combined_compare(Warp& warp, const Instruction& instruction) {
  Result result;
  evaluate(warp, instruction, result);
  Scalar holds{0, result.known, result.inputs};
  for_each_lane(result.known,
                [&](unsigned lane) { holds.bits |= LaneMask{result.low[lane]} << lane; });
  const Scalar other = instruction.operands.size() > 3
                           ? warp.registers.read_predicate(instruction[3], warp.lanes())
                           : Scalar::of(0);
  const auto write = [&](const Operand& destination) {
    warp.registers.write_predicate(destination, warp.lanes(),
                                   simt::bitwise(instruction.truth_table, holds, other));
  };
  if (!instruction[0].is(Kind::pair)) return write(instruction[0]);
  write(instruction[0].parts[0]);
  holds.bits ^= holds.known;
  write(instruction[0].parts[1]);
}

/// Only the chosen side has to be known.
void run_select(Warp& warp, const Instruction& instruction) {
  Registers& registers = warp.registers;
  const LaneMask lanes = warp.lanes();
  const Scalar first = registers.read_predicate(instruction[3], lanes);
  if (first.is_known(lanes) && first.inputs == 0 &&
      ((first.bits & lanes) == 0 || (first.bits & lanes) == lanes)) {
    const Operand& chosen = instruction[(first.bits & lanes) != 0 ? 1 : 2];
    for (unsigned word = 0; word < instruction[0].words; ++word)
      registers.copy(instruction[0], word, chosen, word, lanes);
    return;
  }
  const auto choice = static_cast<std::uint32_t>(first.bits);
  const LaneMask from_a = lanes & (first.bits | ~first.known);
  const LaneMask from_b = lanes & ~first.bits;
  for (unsigned word = 0; word < instruction[0].words; ++word) {
    std::array<Row, 3> rows;
    const Lanes a = registers.read(instruction[1], word, from_a, rows[0]);
    const Lanes b = registers.read(instruction[2], word, from_b, rows[1]);
    const std::uint32_t* bits = (from_b == 0 ? a : b).bits;
    for (unsigned lane = 0; lane < kLanes; ++lane) rows[2][lane] = bits[lane];
    if (from_b != 0) for_each_lane(choice, [&](unsigned lane) { rows[2][lane] = a.bits[lane]; });
    registers.write(
        instruction[0], word, lanes,
        {rows[2].data(), first.known & ((first.bits & a.known) | (~first.bits & b.known)),
         first.inputs | a.inputs | b.inputs});
  }
}

/// For the few instructions with four sources.
template <typename Function>
void run_each_lane(Warp& warp, const Instruction& instruction, const Function& function) {
  LaneResults results;
  for_each_lane(warp.lanes(), [&](unsigned lane) {
    std::array<std::uint64_t, 4> sources{};
    Scalar result = Scalar::of(0);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Scalar source = warp.registers.read_lane(instruction[i + 1], lane);
      sources[i] = source.bits;
      result = {0, source.is_known() ? result.known : 0, result.inputs | source.inputs};
    }
    result.bits = function(sources[0], sources[1], sources[2], sources[3]);
    results.set(lane, result);
  });
  results.write_to(warp.registers, instruction[0], warp.lanes());
}

void run_insert(Warp& warp, const Instruction& instruction) {
  run_each_lane(
      warp, instruction,
      [](std::uint64_t field, std::uint64_t into, std::uint64_t offset, std::uint64_t width) {
        if ((offset &= 255) >= 64) return into;
        const std::uint64_t mask = simt::low_bits(width & 255) << offset;
        return (into & ~mask) | (field << offset & mask);
      });
}

void run_truth_table(Warp& warp, const Instruction& instruction) {
  run_each_lane(warp, instruction,
                [](std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t table) {
                  return simt::arithmetic::look_up(static_cast<unsigned>(table), a, b, c);
                });
}

std::uint32_t truth_table(std::string_view name) {
  if (name == "and") return kAnd;
  if (name == "or") return kOr;
  return name == "xor" ? kXor : kFirst;
}

/// The name under which `find_function` knows the opcode. A qualifier that changes the result and
/// is not followed makes a name that it does not know.
std::string function_name(const Decoder& d) {
  static constexpr std::pair<std::string_view, std::string_view> kUnsignedOrders[] = {
      {"lo", "lt"}, {"ls", "le"}, {"hi", "gt"}, {"hs", "ge"}};
  std::string name(d.name());
  for (std::size_t n = 1; !d.word(n).empty(); ++n) {
    std::string_view word = d.word(n);
    if (type_bytes(word) != 0 ||
        is_one_of(word, {"rn", "ftz", "full", "approx", "and", "or", "xor"}))
      continue;
    for (const auto& [spelt, meant] : kUnsignedOrders) {
      if (d.name() == "setp" && word == spelt) word = meant;
    }
    name += '.';
    name += word;
  }
  return name;
}

void decode_function(Decoder& d, const simt::Arithmetic& function) {
  Instruction& instruction = d.instruction;
  instruction.arithmetic = function;
  instruction.is_addition = d.name() == "add" && d.type() != "f32";
  instruction.is_wide_product =
      d.name() == "mul" && function.source_bytes[0] == 4 && function.result_bytes == 8;
  const std::string pattern = "d" + std::string(function.sources, 's');
  if (d.name() == "setp") {
    instruction.truth_table = truth_table(d.word(2));
    const bool is_combined = instruction.truth_table != kFirst;
    d.expect(is_combined ? "dsss" : "dss");
    instruction.run =
        is_combined || instruction[0].is(Kind::pair) ? run_combined_compare : run_arithmetic;
  } else if (d.type() == "pred" && function.sources == 2) {
    instruction.truth_table = truth_table(d.name());
    d.use(run_logic, Role::quiet, pattern);
  } else {
    d.use(d.name() == "selp" ? run_select : run_arithmetic, Role::quiet, pattern);
  }
}

}  // namespace

void run_arithmetic(Warp& warp, const Instruction& instruction) {
  const bool may_cut_short = warp.lanes() == kAllLanes && warp.kernel().options().takes_shortcuts;
  if (!may_cut_short || !takes_shortcut(warp.registers, instruction))
    compute_each_lane(warp, instruction);
}

bool decode_arithmetic(Decoder& d) {
  const std::size_t operands = d.instruction.operands.size();
  const auto function = find_function(function_name(d), d.type());
  // "max" and "min" also come with three sources.
  if (function && (operands <= function->sources + 1U || !is_one_of(d.name(), {"min", "max"}))) {
    decode_function(d, *function);
  } else if (d.name() == "bfi") {
    d.use(run_insert, Role::quiet, "dssss");
  } else if (d.name() == "lop3" && operands == 5) {
    d.use(run_truth_table, Role::quiet, "dssss");
  } else {
    return false;
  }
  d.instruction.is_pure = true;
  price_arithmetic(d);
  return true;
}

}  // namespace inflight::ptx
