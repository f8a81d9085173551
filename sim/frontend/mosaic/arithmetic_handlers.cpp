// The integer operations of `arith` and `math`, on scalars and on small vectors.

#include <bit>

#include "explore/formula.h"
#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/core.h"
#include "frontend/mosaic/core_terms.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

using namespace explore::formula;

/// The operands of one lane, extended as signed and as unsigned.
template <typename Bits>
struct Pair {
  Bits a, b, ua, ub;
  unsigned bits;
};

/// Where MLIR defines the result.
enum class Domain : std::uint8_t { all, shift, division };

struct Row {
  std::string_view name;
  std::uint64_t (*function)(Pair<std::uint64_t>);
  explore::Symbol (*formula)(Pair<explore::Symbol>) = nullptr;
  Domain domain = Domain::all;

  bool is_defined(const Pair<std::uint64_t>& p) const {
    return domain == Domain::shift ? p.ub < p.bits : domain == Domain::all || p.b != 0;
  }
};

constexpr Row row(std::string_view name, auto formula, Domain domain = Domain::all) {
  return {name, formula, formula, domain};
}

// clang-format off
constexpr Row kFunctions[] = {
    row("arith.addi", [](auto p) { return p.ua + p.ub; }),
    row("arith.subi", [](auto p) { return p.ua - p.ub; }),
    row("arith.muli", [](auto p) { return p.ua * p.ub; }),
    row("arith.andi", [](auto p) { return p.ua & p.ub; }),
    row("arith.ori", [](auto p) { return p.ua | p.ub; }),
    row("arith.xori", [](auto p) { return p.ua ^ p.ub; }),
    row("arith.minsi", [](auto p) { return least(p.a, p.b); }),
    row("arith.maxsi", [](auto p) { return most(p.a, p.b); }),
    row("arith.minui", [](auto p) { return lower<std::uint64_t>(p.ua, p.ub); }),
    row("arith.maxui", [](auto p) { return higher<std::uint64_t>(p.ua, p.ub); }),
    row("arith.shli", [](auto p) { return p.ua << p.ub; }, Domain::shift),
    row("arith.shrsi", [](auto p) { return shift_signed(p.a, p.ub); }, Domain::shift),
    row("arith.shrui", [](auto p) { return p.ua >> p.ub; }, Domain::shift),
    row("arith.divsi", [](auto p) { return divide_signed(p.a, p.b); }, Domain::division),
    row("arith.remsi", [](auto p) { return p.a - divide_signed(p.a, p.b) * p.b; }, Domain::division),
    row("arith.divui", [](auto p) { return divide(p.ua, p.ub); }, Domain::division),
    row("arith.remui", [](auto p) { return p.ua - divide(p.ua, p.ub) * p.ub; }, Domain::division),
    row("arith.floordivsi", [](auto p) { return divide_down(p.a, p.b); }, Domain::division),
    row("arith.ceildivsi", [](auto p) { return 0 - divide_down(0 - p.a, p.b); }, Domain::division),
    row("arith.ceildivui", [](auto p) { return choose(p.ua, divide(p.ua - 1, p.ub) + 1, 0); }, Domain::division),
    row("arith.extsi", [](auto p) { return p.a; }),
    row("arith.extui", [](auto p) { return p.ua; }),
    row("arith.trunci", [](auto p) { return p.ua; }),
    row("arith.bitcast", [](auto p) { return p.ua; }),
    row("arith.index_cast", [](auto p) { return p.a; }),
    row("arith.index_castui", [](auto p) { return p.ua; }),
    row("math.absi", [](auto p) { return magnitude(p.a); }),
    {"math.ctpop", [](auto p) -> std::uint64_t { return std::popcount(p.ua); }},
    {"math.ctlz", [](auto p) -> std::uint64_t { return p.bits - std::bit_width(p.ua); }},
};

/// In the order of their numbers in generic syntax.
constexpr Row kPredicates[] = {
    row("eq", [](auto p) { return equal(p.ua, p.ub); }),
    row("ne", [](auto p) { return equal(p.ua, p.ub) ^ 1; }),
    row("slt", [](auto p) { return less(p.a, p.b); }),
    row("sle", [](auto p) { return less(p.b, p.a) ^ 1; }),
    row("sgt", [](auto p) { return less(p.b, p.a); }),
    row("sge", [](auto p) { return less(p.a, p.b) ^ 1; }),
    row("ult", [](auto p) { return below(p.ua, p.ub); }),
    row("ule", [](auto p) { return below(p.ub, p.ua) ^ 1; }),
    row("ugt", [](auto p) { return below(p.ub, p.ua); }),
    row("uge", [](auto p) { return below(p.ua, p.ub) ^ 1; }),
};
// clang-format on

/// A guard such as `i < n and table[i] > 0` is settled by its known half.
bool decides_alone(std::string_view name, const Scalar& operand) {
  if (operand.unknown != 0) return false;
  return operand.bits == 0 ? name == "arith.andi" || name == "arith.muli"
                           : operand.bits == -1 && name == "arith.ori";
}

void compile_lanewise(Compiler& compiler, const Operation& operation, const Row& row) {
  const ValueId left = operation.operand(0);
  const ValueId right = operation.operands.back().value;
  const ValueId result = operation.result();
  const Type& type = compiler.type(result);
  const auto lane = [&row, name = operation.name, from = compiler.type(left).bits, to = type.bits](
                        const Scalar& a, const Scalar& b) -> Scalar {
    if ((a.unknown | b.unknown) != 0) {
      if (decides_alone(name, a)) return a;
      return decides_alone(name, b) ? b : Scalar{.unknown = a.unknown | b.unknown};
    }
    const Pair<std::uint64_t> pair{static_cast<std::uint64_t>(a.bits),
                                   static_cast<std::uint64_t>(b.bits), zero_extended(a.bits, from),
                                   zero_extended(b.bits, from), from};
    return row.is_defined(pair) ? Scalar{wrapped(row.function(pair), to)}
                                : Scalar{.unknown = kNotModelled};
  };
  compiler.emit([=, count = compiler.followed_lanes(result),
                 cost = cost_of(compiler, operation)](Core& core) {
    const Value& a = core[left];
    const Value& b = core[right];
    if (a.lanes || b.lanes) {
      core[result].fill(count, [&](std::int64_t i) { return lane(a.lane(i), b.lane(i)); });
    } else {
      core[result].set(lane(a.scalar, b.scalar));
    }
    core.emit_work(cost);
  });
  if (row.formula == nullptr || type.is_vector()) return;
  compiler.follow([=, &row, bits = compiler.type(left).bits, to = type.bits](CoreTerms& terms) {
    const explore::Symbol term = row.formula({terms.signed_of(left), terms.signed_of(right),
                                              terms.symbol_of(left), terms.symbol_of(right), bits});
    terms.set(result, terms.terms().extract(term.term, 0, to));
  });
}

void compile_function(Compiler& compiler, const Operation& operation) {
  compile_lanewise(compiler, operation, *std::ranges::find(kFunctions, operation.name, &Row::name));
}

void compile_compare(Compiler& compiler, const Operation& operation) {
  const std::int64_t predicate =
      operation.literals.empty()
          ? operation.integer_or("predicate", -1)
          : std::ranges::find(kPredicates, operation.literals.front(), &Row::name) - kPredicates;
  if (predicate < 0 || predicate >= std::ssize(kPredicates)) {
    throw TextError("arith.cmpi has no predicate that MLIR defines");
  }
  compile_lanewise(compiler, operation, kPredicates[predicate]);
}

Scalar either(const Scalar& condition, const Scalar& yes, const Scalar& no) {
  if (condition.unknown == 0) return condition.bits != 0 ? yes : no;
  const InputSet unknown = yes.unknown | no.unknown;
  return unknown == 0 && yes.bits == no.bits ? yes : Scalar{.unknown = unknown | condition.unknown};
}

void compile_select(Compiler& compiler, const Operation& operation) {
  compiler.emit([condition = operation.operand(0), first = operation.operand(1),
                 second = operation.operand(2), result = operation.result(),
                 count = compiler.followed_lanes(operation.result()),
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
    core.emit_work(cost);
  });
  compiler.follow([&operation](CoreTerms& terms) { terms.select(operation); });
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
