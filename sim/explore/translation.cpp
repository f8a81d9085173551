#include "explore/translation.h"

#include <string>

namespace inflight::explore {
namespace {

/// In the order of the floats that are numbers.
z3::expr rank(const z3::expr& bits) {
  const z3::expr size = bits & 0x7fffffff;
  return z3::ite(bits.extract(31, 31) == 1, -size, size);
}

}  // namespace

z3::expr Translation::of(Term term) {
  if (term.is_literal()) return number(term.value());
  if (const auto done = nodes_.find(term.id()); done != nodes_.end()) return done->second;
  const Terms::Node* const node = terms_.find(term);
  if (node != nullptr && node->op == Operator::call)
    return number(terms_.evaluate(term, model_, memo_));
  if (node != nullptr) return nodes_.emplace(term.id(), of(*node)).first->second;
  const z3::expr leaf = context_.bv_const(std::to_string(term.id()).c_str(), term.width());
  return leaves_.emplace(term.id(), term.width() < 64 ? z3::zext(leaf, 64 - term.width()) : leaf)
      .first->second;
}

void Translation::note_count(Term operand) {
  const Terms::Node* const node = terms_.find(operand);
  counts_.insert(
      (node != nullptr && node->op == Operator::sign_extend ? node->operands[0] : operand).id());
}

/// A product with a constant is a few additions, where a divider is a large circuit.
z3::expr Translation::quotient(const z3::expr& dividend, std::uint64_t divisor) {
  if (std::has_single_bit(divisor)) return z3::lshr(dividend, std::countr_zero(divisor));
  z3::expr times = context_.bv_const(("q" + std::to_string(definitions_.size())).c_str(), 64);
  const z3::expr whole = times * number(divisor);
  definitions_.push_back(z3::ule(times, number(UINT64_MAX / divisor)) && z3::ule(whole, dividend) &&
                         z3::ult(dividend - whole, number(divisor)));
  return times;
}

z3::expr Translation::of(const Terms::Node& node) {
  using enum Operator;
  const auto [first, second, third] = node.operands;
  if (node.op == add || node.op == subtract || node.op == multiply) {
    note_count(first);
    note_count(second);
  }
  const z3::expr a = of(first);
  const z3::expr b = of(second);
  const auto test = [&](const z3::expr& holds) { return z3::ite(holds, number(1), number(0)); };
  const auto are_numbers = [&] {
    return z3::ule(a & 0x7fffffff, 0x7f800000) && z3::ule(b & 0x7fffffff, 0x7f800000);
  };
  const bool by_constant = second.is_literal() && static_cast<std::int64_t>(second.value()) > 0;
  switch (node.op) {
    case constant: return a | z3::shl(b, 32);
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return a * b;
    case bit_and: return a & b;
    case bit_or: return a | b;
    case bit_xor: return a ^ b;
    case equal: return test(a == b);
    case below: return test(z3::ult(a, b));
    case less: return test(a < b);
    case float_equal: return test(are_numbers() && rank(a) == rank(b));
    case float_less: return test(are_numbers() && rank(a) < rank(b));
    case shift_left: return z3::shl(a, b);
    case shift_right: return z3::lshr(a, b);
    case shift_right_signed: return z3::ashr(a, b);
    case divide: return by_constant ? quotient(a, second.value()) : z3::udiv(a, b);
    case divide_signed: {
      if (!by_constant) return a / b;
      const z3::expr size = quotient(z3::ite(a < 0, -a, a), second.value());
      return z3::ite(a < 0, -size, size);
    }
    case sign_extend: return z3::ashr(z3::shl(a, 64 - b), 64 - b);
    case select: return z3::ite(a != 0, b, of(third));
    default: return number(0);
  }
}

}  // namespace inflight::explore
