// Instructions whose results are not followed, and what arithmetic costs.

#include <fmt/core.h>

#include "frontend/ptx/exec/warp.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;

bool is_transcendental(std::string_view name) {
  return is_one_of(name, {"ex2", "lg2", "rcp", "rsqrt", "sqrt", "sin", "cos", "tanh"});
}

bool is_register_only(std::string_view name) {
  return is_transcendental(name) ||
         is_one_of(
             name,
             {"add",   "addc",  "sub",       "subc",         "mul",      "mad",    "madc",  "fma",
              "div",   "abs",   "neg",       "min",          "max",      "set",    "setp",  "slct",
              "cvt",   "prmt",  "lop3",      "cnot",         "copysign", "testp",  "sad",   "mul24",
              "mad24", "dp4a",  "dp2a",      "bfind",        "fns",      "bmsk",   "szext", "mma",
              "match", "redux", "movmatrix", "createpolicy", "isspacep", "istypep"});
}

/// From the "m16n8k16" of a matrix instruction.
double flops_of(std::string_view shape) {
  double flops = 2;
  for (const char letter : {'k', 'n', 'm'}) {
    const std::size_t at = shape.rfind(letter);
    if (at == std::string_view::npos) return 0;
    flops *= static_cast<double>(parse_integer(shape.substr(at + 1)).value_or(0));
    shape = shape.substr(0, at);
  }
  return flops;
}

void price_matrix(Decoder& d) {
  const std::string_view operand_type = d.types().size() > 1 ? d.types()[1] : "f16";
  const double flops = flops_of(d.find("m")) / (d.find("sp").empty() ? 1 : 2);
  d.instruction.op.action =
      Compute{d.target.matrix, d.target.matrix_cycles(flops, 8 * type_bytes(operand_type))};
}

}  // namespace

void price_arithmetic(Decoder& d) {
  // The assembler expands a division into a sequence of about this many instructions.
  constexpr std::uint32_t kIntegerDivision = 20;
  const std::string_view name = d.name();
  const bool is_float =
      std::ranges::any_of(d.types(), [](std::string_view type) { return contains(type, "f"); });
  const bool is_wide = type_bytes(d.type()) == 8;
  if (name == "mma") {
    price_matrix(d);
  } else if (is_transcendental(name) || (is_float && name == "div")) {
    d.cost(d.target.transcendental);
  } else if (is_one_of(name, {"div", "rem"})) {
    d.cost(d.target.integer, is_wide ? 2 * kIntegerDivision : kIntegerDivision);
  } else if (is_float && is_one_of(name, {"add", "sub", "mul", "fma", "mad", "neg", "abs"})) {
    d.cost(d.target.vector, is_wide ? 2 : 1);
  } else if (is_float || name == "prmt") {
    d.cost(d.target.logic, is_wide ? 2 : 1);
  } else {
    d.cost(d.target.integer, is_wide ? 2 : 1);
  }
}

void run_opaque(Warp& warp, const Instruction& instruction) {
  if (!instruction.problem.empty()) warp.warn_of_unknown_instruction(instruction.problem);
  InputSet inputs = simt::Inputs::kData;
  for (std::size_t i = 1; i < instruction.operands.size(); ++i) {
    inputs |= warp.registers.inputs_of(instruction[i], warp.lanes());
  }
  warp.registers.forget(instruction[0], warp.lanes(), inputs);
}

void decode_opaque(Decoder& d) {
  Instruction& instruction = d.instruction;
  const auto is_value = [](const Operand& operand) {
    return !operand.is(Kind::address) && !operand.is(Kind::symbol);
  };
  if (!is_register_only(d.name())) {
    // Only what takes values and gives a typed result can safely be taken for arithmetic.
    if (instruction.operands.size() < 2 || instruction[0].is(Kind::immediate) || d.type().empty() ||
        !std::ranges::all_of(instruction.operands, is_value)) {
      d.refuse(
          fmt::format("{}, which may touch memory or synchronise,", instruction.site.mnemonic));
      return;
    }
    instruction.problem =
        fmt::format("{} is not known, and is taken for arithmetic with an unknown result",
                    instruction.site.mnemonic);
  }
  d.use(run_opaque, simt::Role::quiet, "d?************");
  instruction.is_pure = true;
  price_arithmetic(d);
}

}  // namespace inflight::ptx
