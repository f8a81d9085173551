#include "explore/expressions.h"

#include "explore/formula.h"

namespace inflight::explore {
namespace {

class ExpressionAlgebra {
 public:
  ExpressionAlgebra(Terms& terms, std::span<const Term> variables)
      : terms_(terms), variables_(variables) {}

  Symbol operator()(std::int64_t constant) const { return {&terms_, terms_.constant(constant)}; }
  Symbol operator()(Expression::Variable variable) const {
    return {&terms_, variables_[index_of(variable)]};
  }
  Symbol operator()(Expression::Operator op, Symbol a, Symbol b) const {
    using enum Expression::Operator;
    switch (op) {
      case logical_or: return formula::choose(a, 1, formula::equal(b, 0) ^ 1);
      case logical_and: return formula::choose(a, formula::equal(b, 0) ^ 1, 0);
      case equal: return formula::equal(a, b);
      case unequal: return formula::equal(a, b) ^ 1;
      case less: return formula::less(a, b);
      case at_most: return formula::less(b, a) ^ 1;
      case greater: return formula::less(b, a);
      case at_least: return formula::less(a, b) ^ 1;
      case bit_or: return a | b;
      case bit_xor: return a ^ b;
      case bit_and: return a & b;
      case shift_left: return a << b;
      case shift_right: return formula::shift_signed(a, b);
      case add: return a + b;
      case subtract: return a - b;
      case multiply: return a * b;
      case divide: return formula::divide_down(a, b);
      case modulo: return a - formula::divide_down(a, b) * b;
      case min: return formula::least(a, b);
      case max: return formula::most(a, b);
      default: return 0 - formula::divide_down(0 - a, b);
    }
  }

 private:
  Terms& terms_;
  std::span<const Term> variables_;
};

}  // namespace

Term term_of(const Expression& expression, Terms& terms, std::span<const Term> variables) {
  return expression.fold(ExpressionAlgebra(terms, variables)).term;
}

}  // namespace inflight::explore
