#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "text/scanner.h"

namespace inflight {

/// A 64-bit integer expression with Python's operators. Overflow and division by zero throw
/// TextError, as do syntax errors.
class Expression {
 public:
  /// An index into the values given to `evaluate`.
  enum class Variable : std::uint32_t {};
  /// Says what a name stands for, or throws.
  using Resolver = std::function<std::variant<std::int64_t, Variable>(std::string_view)>;

  enum class Operator : std::uint8_t {
    constant,
    variable,
    logical_or,
    logical_and,
    equal,
    unequal,
    less,
    at_most,
    greater,
    at_least,
    bit_or,
    bit_xor,
    bit_and,
    shift_left,
    shift_right,
    add,
    subtract,
    multiply,
    divide,
    modulo,
    min,
    max,
    ceil_div,
  };

  static constexpr int kMaxNesting = 64;
  static constexpr std::size_t kMaxTerms = 1000;

  explicit Expression(std::int64_t constant = 0) : nodes_{{Operator::constant, constant}} {}
  /// Reads the longest expression under the cursor.
  static Expression parse(Scanner& scanner, const Resolver& resolve);

  std::int64_t evaluate(std::span<const std::int64_t> variables = {}) const {
    return evaluate(nodes_.back(), variables);
  }
  bool is_constant() const;
  /// Works it out on values of another kind. `algebra` takes a constant, a Variable, or an operator
  /// and two values.
  template <typename Algebra>
  auto fold(const Algebra& algebra) const {
    std::vector<decltype(algebra(std::int64_t{}))> values;
    values.reserve(nodes_.size());
    for (const Node& node : nodes_) {
      values.push_back(node.op == Operator::constant ? algebra(node.value)
                       : node.op == Operator::variable
                           ? algebra(static_cast<Variable>(node.value))
                           : algebra(node.op, values[node.left], values[node.right]));
    }
    return values.back();
  }

 private:
  struct Node {
    Operator op;
    std::int64_t value = 0;
    std::uint32_t left = 0;
    std::uint32_t right = 0;
  };
  class Parser;

  std::int64_t evaluate(const Node& node, std::span<const std::int64_t> variables) const;
  static std::int64_t apply(Operator op, std::int64_t a, std::int64_t b);

  std::vector<Node> nodes_;  // operands come before their operator
};

}  // namespace inflight
