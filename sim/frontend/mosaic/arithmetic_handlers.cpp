// The integer operations of `arith` and `math`, on scalars and on small vectors.

#include <bit>

#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/core.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

/// The operands of one lane, read as signed and as unsigned.
struct Pair {
  std::int64_t a;
  std::int64_t b;
  std::uint64_t ua;
  std::uint64_t ub;
  unsigned bits;

  bool divides() const { return b != 0 && (b != -1 || a != INT64_MIN); }
  bool inexact() const { return a % b != 0; }
  bool opposite() const { return (a < 0) != (b < 0); }
};

/// Nothing, where MLIR leaves the result undefined.
using Result = std::optional<std::uint64_t>;
using Function = Result (*)(Pair);

constexpr Result kUndefined = std::nullopt;

struct Row {
  std::string_view name;
  Function function;
};

// clang-format off
constexpr Row kFunctions[] = {
    {"arith.addi", [](Pair p) -> Result { return p.ua + p.ub; }},
    {"arith.subi", [](Pair p) -> Result { return p.ua - p.ub; }},
    {"arith.muli", [](Pair p) -> Result { return p.ua * p.ub; }},
    {"arith.andi", [](Pair p) -> Result { return p.ua & p.ub; }},
    {"arith.ori", [](Pair p) -> Result { return p.ua | p.ub; }},
    {"arith.xori", [](Pair p) -> Result { return p.ua ^ p.ub; }},
    {"arith.minsi", [](Pair p) -> Result { return std::min(p.a, p.b); }},
    {"arith.maxsi", [](Pair p) -> Result { return std::max(p.a, p.b); }},
    {"arith.minui", [](Pair p) -> Result { return std::min(p.ua, p.ub); }},
    {"arith.maxui", [](Pair p) -> Result { return std::max(p.ua, p.ub); }},
    {"arith.shli", [](Pair p) { return p.ub < p.bits ? Result(p.ua << p.ub) : kUndefined; }},
    {"arith.shrsi", [](Pair p) { return p.ub < p.bits ? Result(p.a >> p.ub) : kUndefined; }},
    {"arith.shrui", [](Pair p) { return p.ub < p.bits ? Result(p.ua >> p.ub) : kUndefined; }},
    {"arith.divsi", [](Pair p) { return p.divides() ? Result(p.a / p.b) : kUndefined; }},
    {"arith.remsi", [](Pair p) { return p.divides() ? Result(p.a % p.b) : kUndefined; }},
    {"arith.divui", [](Pair p) { return p.ub != 0 ? Result(p.ua / p.ub) : kUndefined; }},
    {"arith.remui", [](Pair p) { return p.ub != 0 ? Result(p.ua % p.ub) : kUndefined; }},
    {"arith.floordivsi", [](Pair p) {
       return p.divides() ? Result(p.a / p.b - (p.inexact() && p.opposite() ? 1 : 0)) : kUndefined; }},
    {"arith.ceildivsi", [](Pair p) {
       return p.divides() ? Result(p.a / p.b + (p.inexact() && !p.opposite() ? 1 : 0)) : kUndefined; }},
    {"arith.ceildivui", [](Pair p) {
       return p.ub != 0 ? Result(p.ua / p.ub + (p.ua % p.ub != 0 ? 1 : 0)) : kUndefined; }},
    {"arith.extsi", [](Pair p) -> Result { return p.a; }},
    {"arith.extui", [](Pair p) -> Result { return p.ua; }},
    {"arith.trunci", [](Pair p) -> Result { return p.ua; }},
    {"arith.bitcast", [](Pair p) -> Result { return p.ua; }},
    {"arith.index_cast", [](Pair p) -> Result { return p.a; }},
    {"arith.index_castui", [](Pair p) -> Result { return p.ua; }},
    {"math.absi", [](Pair p) -> Result { return p.a < 0 ? -p.ua : p.ua; }},
    {"math.ctpop", [](Pair p) -> Result { return std::popcount(p.ua); }},
    {"math.ctlz", [](Pair p) -> Result { return p.bits - std::bit_width(p.ua); }},
};

/// In the order of their numbers in generic syntax.
constexpr Row kPredicates[] = {
    {"eq", [](Pair p) -> Result { return p.a == p.b; }},
    {"ne", [](Pair p) -> Result { return p.a != p.b; }},
    {"slt", [](Pair p) -> Result { return p.a < p.b; }},
    {"sle", [](Pair p) -> Result { return p.a <= p.b; }},
    {"sgt", [](Pair p) -> Result { return p.a > p.b; }},
    {"sge", [](Pair p) -> Result { return p.a >= p.b; }},
    {"ult", [](Pair p) -> Result { return p.ua < p.ub; }},
    {"ule", [](Pair p) -> Result { return p.ua <= p.ub; }},
    {"ugt", [](Pair p) -> Result { return p.ua > p.ub; }},
    {"uge", [](Pair p) -> Result { return p.ua >= p.ub; }},
};
// clang-format on

/// A guard such as `i < n and table[i] > 0` is settled by its known half.
bool decides_alone(std::string_view name, const Scalar& operand) {
  if (operand.unknown != 0) return false;
  return operand.bits == 0 ? name == "arith.andi" || name == "arith.muli"
                           : operand.bits == -1 && name == "arith.ori";
}

void compile_lanewise(Compiler& compiler, const Operation& operation, Function function) {
  const ValueId left = operation.operand(0);
  const ValueId right = operation.operands.back().value;
  const ValueId result = operation.result();
  const Type& type = compiler.type(result);
  const auto lane = [function, name = operation.name, from = compiler.type(left).bits,
                     to = type.bits](const Scalar& a, const Scalar& b) -> Scalar {
    if ((a.unknown | b.unknown) != 0) {
      if (decides_alone(name, a)) return a;
      return decides_alone(name, b) ? b : Scalar{.unknown = a.unknown | b.unknown};
    }
    const Result value =
        function({a.bits, b.bits, zero_extended(a.bits, from), zero_extended(b.bits, from), from});
    return value ? Scalar{wrapped(*value, to)} : Scalar{.unknown = kNotModelled};
  };
  compiler.emit([=, count = type.elements(), cost = cost_of(compiler, operation)](Core& core) {
    const Value& a = core[left];
    const Value& b = core[right];
    if (a.lanes || b.lanes) {
      core[result].fill(count, [&](std::int64_t i) { return lane(a.lane(i), b.lane(i)); });
    } else {
      core[result].set(lane(a.scalar, b.scalar));
    }
    core.emit(cost);
  });
}

void compile_function(Compiler& compiler, const Operation& operation) {
  compile_lanewise(compiler, operation,
                   std::ranges::find(kFunctions, operation.name, &Row::name)->function);
}

void compile_compare(Compiler& compiler, const Operation& operation) {
  const std::int64_t predicate =
      operation.literals.empty()
          ? operation.integer_or("predicate", -1)
          : std::ranges::find(kPredicates, operation.literals.front(), &Row::name) - kPredicates;
  if (predicate < 0 || predicate >= std::ssize(kPredicates)) {
    throw TextError("arith.cmpi has no predicate that MLIR defines");
  }
  compile_lanewise(compiler, operation, kPredicates[predicate].function);
}

Scalar either(const Scalar& condition, const Scalar& yes, const Scalar& no) {
  if (condition.unknown == 0) return condition.bits != 0 ? yes : no;
  const InputSet unknown = yes.unknown | no.unknown;
  return unknown == 0 && yes.bits == no.bits ? yes : Scalar{.unknown = unknown | condition.unknown};
}

void compile_select(Compiler& compiler, const Operation& operation) {
  compiler.emit([condition = operation.operand(0), first = operation.operand(1),
                 second = operation.operand(2), result = operation.result(),
                 count = compiler.type(operation.result()).elements(),
                 cost = cost_of(compiler, operation)](Core& core) {
    const Value& test = core[condition];
    const Value& yes = core[first];
    const Value& no = core[second];
    if (test.scalar.unknown == 0) {
      core[result] = test.scalar.bits != 0 ? yes : no;
    } else if (test.lanes) {
      core[result].fill(
          count, [&](std::int64_t i) { return either(test.lane(i), yes.lane(i), no.lane(i)); });
    } else {
      core[result] = {either(test.scalar, yes.scalar, no.scalar)};
    }
    core.emit(cost);
  });
}

void compile_constant(Compiler& compiler, const Operation& operation) {
  const Type& type = compiler.type(operation.result());
  const std::string_view text =
      operation.literals.empty() ? operation.attribute("value") : operation.literals.front();
  // MLIR prints a long list as one hexadecimal string.
  if (!type.is_integer() || contains(text, "\"") || text.starts_with("dense_resource")) return;
  const std::vector<std::int64_t> numbers = integers_in(text);
  const auto number = [&](std::int64_t i) {
    return Scalar{wrapped(static_cast<std::uint64_t>(numbers.begin()[i]), type.bits)};
  };
  Value value;
  numbers.size() == 1 ? value.set(number(0)) : value.fill(std::ssize(numbers), number);
  compiler.emit(
      [result = operation.result(), scalar = value.scalar, lanes = value.lanes](Core& core) {
        core[result].scalar = scalar;
        core[result].lanes = lanes;
      });
}

}  // namespace

Handlers arithmetic_handlers() {
  static const std::vector<Compiler::Handler> handlers = [] {
    std::vector<Compiler::Handler> all = {{"arith.cmpi", compile_compare},
                                          {"arith.select", compile_select},
                                          {"arith.constant", compile_constant}};
    for (const Row& row : kFunctions) all.push_back({row.name, compile_function});
    return all;
  }();
  return handlers;
}

}  // namespace inflight::mosaic
