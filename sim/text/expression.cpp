#include "text/expression.h"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "text/error.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight {

class Expression::Parser {
 public:
  Parser(Scanner& scanner, const Resolver& resolve, std::vector<Node>& nodes)
      : scanner_(scanner), resolve_(resolve), nodes_(nodes) {}

  std::uint32_t binary(int weakest) {
    if (++depth_ > kMaxNesting) {
      throw TextError(fmt::format("the expression nests deeper than the limit of {}", kMaxNesting));
    }
    std::uint32_t left = unary();
    bool compared = false;
    while (const Infix* infix = accept_infix(weakest)) {
      if (std::exchange(compared, infix->strength == kComparison) && compared) {
        throw TextError("comparisons do not chain; join them with 'and'");
      }
      left = add({infix->op, 0, left, binary(infix->strength + 1)});
    }
    --depth_;
    return left;
  }

 private:
  struct Infix {
    std::string_view symbol;
    Operator op;
    int strength;
  };
  static constexpr int kComparison = 3;
  static constexpr int kUnary = 10;
  // A symbol comes before any shorter one that it starts with.
  static constexpr Infix kInfixes[] = {
      {"or", Operator::logical_or, 1}, {"and", Operator::logical_and, 2},
      {"||", Operator::logical_or, 1}, {"&&", Operator::logical_and, 2},
      {"<<", Operator::shift_left, 7}, {">>", Operator::shift_right, 7},
      {"==", Operator::equal, 3},      {"!=", Operator::unequal, 3},
      {"<=", Operator::at_most, 3},    {">=", Operator::at_least, 3},
      {"<", Operator::less, 3},        {">", Operator::greater, 3},
      {"|", Operator::bit_or, 4},      {"^", Operator::bit_xor, 5},
      {"&", Operator::bit_and, 6},     {"+", Operator::add, 8},
      {"-", Operator::subtract, 8},    {"*", Operator::multiply, 9},
      {"//", Operator::divide, 9},     {"/", Operator::divide, 9},
      {"%", Operator::modulo, 9},
  };

  const Infix* accept_infix(int weakest) {
    const std::string word = lower_case(scanner_.peek_name());
    for (const Infix& infix : kInfixes) {
      if (word.empty() ? !scanner_.looking_at(infix.symbol) : word != infix.symbol) continue;
      if (infix.strength < weakest) return nullptr;
      scanner_.take(infix.symbol.size());
      return &infix;
    }
    return nullptr;
  }

  std::uint32_t unary() {
    if (scanner_.accept("-")) return with_constant(Operator::subtract, 0, kUnary);
    if (scanner_.accept("~")) return with_constant(Operator::bit_xor, -1, kUnary);
    if (scanner_.accept_keyword("not")) return with_constant(Operator::equal, 0, kComparison);
    if (scanner_.accept("(")) {
      const std::uint32_t inner = binary(0);
      scanner_.expect(")");
      return inner;
    }
    if (scanner_.at_digit()) return add({Operator::constant, literal()});
    const std::string_view name = scanner_.name("a number or a name");
    if (scanner_.accept("(")) return call(lower_case(name));
    const auto meaning = resolve_(name);
    if (const auto* constant = std::get_if<std::int64_t>(&meaning)) {
      return add({Operator::constant, *constant});
    }
    return add({Operator::variable, static_cast<std::int64_t>(std::get<Variable>(meaning))});
  }

  std::uint32_t with_constant(Operator op, std::int64_t constant, int strength) {
    const std::uint32_t left = add({Operator::constant, constant});
    return add({op, 0, left, binary(strength)});
  }

  std::int64_t literal() {
    std::string text(scanner_.number());
    const std::string unit = lower_case(scanner_.peek_name());
    if (is_one_of(unit, {"kib", "mib", "gib", "kb", "mb", "gb"}))
      text += scanner_.take(unit.size());
    // Hexadecimal may spell a bit pattern; a decimal that wraps is a mistake.
    if (const auto bits = parse_integer(text); bits && text.starts_with('0')) return *bits;
    if (const auto size = parse_size(text)) return static_cast<std::int64_t>(*size);
    throw TextError(fmt::format("'{}' is not a 64-bit integer or a size", text));
  }

  std::uint32_t call(const std::string& function) {
    static constexpr std::pair<std::string_view, Operator> kFunctions[] = {
        {"min", Operator::min},
        {"max", Operator::max},
        {"ceil_div", Operator::ceil_div},
        {"cdiv", Operator::ceil_div}};
    for (const auto& [name, op] : kFunctions) {
      if (name != function) continue;
      std::uint32_t result = binary(0);
      scanner_.expect(",");
      do {
        result = add({op, 0, result, binary(0)});
      } while (scanner_.accept(","));
      scanner_.expect(")");
      return result;
    }
    throw TextError(fmt::format("no function '{}'; there are min, max and ceil_div", function));
  }

  std::uint32_t add(const Node& node) {
    if (nodes_.size() == kMaxTerms) {
      throw TextError(
          fmt::format("the expression has more than the limit of {} terms and operators",
                      with_commas(kMaxTerms)));
    }
    nodes_.push_back(node);
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }

  Scanner& scanner_;
  const Resolver& resolve_;
  std::vector<Node>& nodes_;
  int depth_ = 0;
};

namespace {

std::int64_t checked(bool overflowed, const std::int64_t& result) {
  if (overflowed) throw TextError("the expression overflows 64 bits");
  return result;
}

std::int64_t floor_divide(std::int64_t a, std::int64_t b) {
  if (b == 0) throw TextError("division by zero");
  checked(b == -1 && a == std::numeric_limits<std::int64_t>::min(), 0);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

std::int64_t floor_modulo(std::int64_t a, std::int64_t b) {
  floor_divide(a, b);
  const std::int64_t remainder = a % b;
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

std::int64_t shift_count(std::int64_t count) {
  if (count < 0 || count > 63) throw TextError(fmt::format("a shift by {} bits", count));
  return count;
}

}  // namespace

Expression Expression::parse(Scanner& scanner, const Resolver& resolve) {
  Expression expression;
  expression.nodes_.clear();
  Parser(scanner, resolve, expression.nodes_).binary(0);
  return expression;
}

bool Expression::is_constant() const {
  return std::ranges::none_of(nodes_, [](const Node& n) { return n.op == Operator::variable; });
}

std::int64_t Expression::evaluate(const Node& node, std::span<const std::int64_t> variables) const {
  if (node.op == Operator::constant) return node.value;
  if (node.op == Operator::variable) return variables[static_cast<std::size_t>(node.value)];
  const std::int64_t left = evaluate(nodes_[node.left], variables);
  if (node.op == Operator::logical_and && left == 0) return 0;
  if (node.op == Operator::logical_or && left != 0) return 1;
  return apply(node.op, left, evaluate(nodes_[node.right], variables));
}

std::int64_t Expression::apply(Operator op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  switch (op) {
    case Operator::logical_or:
    case Operator::logical_and: return b != 0;
    case Operator::equal: return a == b;
    case Operator::unequal: return a != b;
    case Operator::less: return a < b;
    case Operator::at_most: return a <= b;
    case Operator::greater: return a > b;
    case Operator::at_least: return a >= b;
    case Operator::bit_or: return a | b;
    case Operator::bit_xor: return a ^ b;
    case Operator::bit_and: return a & b;
    case Operator::shift_left:
      result = a << shift_count(b);
      return checked(result >> b != a, result);
    case Operator::shift_right: return a >> shift_count(b);
    case Operator::add: return checked(__builtin_add_overflow(a, b, &result), result);
    case Operator::subtract: return checked(__builtin_sub_overflow(a, b, &result), result);
    case Operator::multiply: return checked(__builtin_mul_overflow(a, b, &result), result);
    case Operator::divide: return floor_divide(a, b);
    case Operator::modulo: return floor_modulo(a, b);
    case Operator::ceil_div: return floor_divide(a, b) + (floor_modulo(a, b) != 0 ? 1 : 0);
    case Operator::min: return std::min(a, b);
    case Operator::max: return std::max(a, b);
    case Operator::constant:
    case Operator::variable: break;
  }
  return result;
}

}  // namespace inflight
