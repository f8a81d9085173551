#include "explore/terms.h"

#include <boost/unordered_set.hpp>
#include <utility>

namespace inflight::explore {
namespace {

std::uint64_t ones(unsigned width) {
  return width >= 64 ? UINT64_MAX : (std::uint64_t{1} << width) - 1;
}

unsigned width_of(Operator op, Term a, Term b, Term c) {
  using enum Operator;
  switch (op) {
    case equal:
    case float_equal:
    case float_less:
    case below:
    case less: return 1;
    case bit_and: return std::min(a.width(), b.width());
    case bit_or:
    case bit_xor: return std::max(a.width(), b.width());
    case select: return std::max(b.width(), c.width());
    case shift_right:
      return a.width() - std::min<std::uint64_t>(b.is_literal() ? b.value() : 0, a.width());
    case shift_left:
      return a.width() + std::min<std::uint64_t>(b.is_literal() ? b.value() : 64, 64);
    case add: return std::max(a.width(), b.width()) + 1;
    case multiply: return a.width() + b.width();
    default: return 64;
  }
}

}  // namespace

Term Terms::intern(Node node, unsigned width, std::uint64_t meaning) {
  const auto [a, b, c] = node.operands;
  const Term term = Term::opaque(mix(mix(mix(meaning + index_of(node.op), a.id()), b.id()), c.id()),
                                 width, a.sources() | b.sources() | c.sources());
  if (nodes_.size() >= (is_bulk && term.follows_data() ? kMaxBulkNodes : kMaxNodes)) {
    has_forgotten_ = true;
    return term;
  }
  if (nodes_.count(term.id()) != 0) return term;
  for (const Term operand : node.operands) {
    if (const Node* const part = find(operand))
      node.depth = std::max<unsigned>(node.depth, part->depth + 1);
  }
  if (node.depth <= kMaxDepth) nodes_.emplace(term.id(), node);
  return term;
}

Term Terms::make(Operator op, Term a, Term b, Term c) {
  if (op <= Operator::float_equal && !b.is_literal() && (a.is_literal() || a.id() > b.id()))
    std::swap(a, b);
  if (const std::optional<Term> simple = simplified(op, a, b, c)) return *simple;
  // One half of a packed word may never be used.
  const bool packs = op == Operator::bit_or && !b.is_literal() && a.width() + b.width() > 2;
  return intern({op, 0, {a, b, c}}, width_of(op, a, b, c))
      .with_unwritten(packs ? std::min(a.unwritten(), b.unwritten())
                            : std::max({a.unwritten(), b.unwritten(), c.unwritten()}));
}

Term Terms::call(Function function, std::uint64_t meaning, const std::array<Term, 3>& operands) {
  return intern({Operator::call, 0, operands, function}, 64, meaning);
}

std::optional<Term> Terms::simplified(Operator op, Term a, Term b, Term c) {
  using enum Operator;
  if (op == select) {
    if (a.is_literal()) return a.value() != 0 ? b : c;
    if (b == kTrue && c == kFalse) return is_nonzero(a);
    if (b == kFalse && c == kTrue) return is_zero(a);
    return b == c ? std::optional(b) : std::nullopt;
  }
  if (a.is_literal() && b.is_literal()) return this->constant(compute(op, a.value(), b.value()));
  if (b.is_literal()) return simplified(op, a, b.value());
  if (a != b) return std::nullopt;
  if (op == bit_and || op == bit_or) return a;
  if (op == subtract || op == bit_xor || op == below || op == less) return kFalse;
  return op == equal ? std::optional(kTrue) : std::nullopt;
}

std::optional<Term> Terms::simplified(Operator op, Term a, std::uint64_t b) {
  using enum Operator;
  const std::uint64_t all = ones(a.width());
  if (op == subtract) return make(add, a, this->constant(0 - b));
  if ((op == multiply && b == 0) || (op == bit_and && (b & all) == 0) ||
      (op == shift_right && b >= a.width()))
    return kFalse;
  if (op == bit_or && (all & ~b) == 0) return this->constant(b);
  if (op == equal && a.width() == 1 && b <= 1) return b == 1 ? a : make(bit_xor, a, kTrue);
  const bool keeps_at_zero = op == add || op == bit_or || op == bit_xor || op == shift_left ||
                             op == shift_right || op == shift_right_signed;
  if ((b == 0 && keeps_at_zero) || (op == multiply && b == 1) ||
      (op == bit_and && (all & ~b) == 0) || (op == sign_extend && a.width() < b))
    return a;
  const Node* const inner = find(a);
  const std::optional<Term> shallow = inner != nullptr ? regrouped(op, *inner, b) : std::nullopt;
  return shallow ? std::optional(shallow->with_unwritten(a.unwritten())) : std::nullopt;
}

/// Keeps a loop's counters and pointers shallow, and finds the test behind a flag.
std::optional<Term> Terms::regrouped(Operator op, const Node& inner, std::uint64_t b) {
  using enum Operator;
  const auto [first, second, third] = inner.operands;
  if (op == bit_and && inner.op == bit_or) {
    // A word comes out of a pair, or from under its carry, as it went in.
    for (const auto& [high, low] : {std::pair(first, second), std::pair(second, first)}) {
      const Node* const shift = find(high);
      if (shift != nullptr && shift->op == shift_left && shift->operands[1].is_literal() &&
          compute(shift_right, b, shift->operands[1].value()) == 0)
        return make(bit_and, low, this->constant(b));
    }
  }
  if (!second.is_literal()) return std::nullopt;
  if (inner.op == select && third.is_literal())
    return make(select, first, this->constant(compute(op, second.value(), b)),
                this->constant(compute(op, third.value(), b)));
  if (inner.op == op && (op == add || op == bit_and || op == bit_xor))
    return make(op, first, this->constant(compute(op, second.value(), b)));
  const Node* const cut =
      op == bit_and && b == UINT32_MAX && inner.op == add ? find(first) : nullptr;
  const bool keeps_low_word =
      cut != nullptr && ((cut->op == bit_and && cut->operands[1] == Term::literal(b)) ||
                         (cut->op == sign_extend && cut->operands[1] == Term::literal(32)));
  return keeps_low_word ? std::optional(extract(make(add, cut->operands[0], second), 0, 32))
                        : std::nullopt;
}

Term Terms::extract(Term term, unsigned offset, unsigned width) {
  if (term.is_literal()) return constant(term.value() >> offset & ones(width));
  if (offset == 0 && term.width() <= width) return term;
  const Term shifted = make(Operator::shift_right, term, Term::literal(offset));
  return width >= 64 ? shifted : make(Operator::bit_and, shifted, constant(ones(width)));
}

Term Terms::join(Term low, Term high) {
  if (const Node* const node = find(high); node != nullptr && node->op == Operator::shift_right &&
                                           node->operands[1] == Term::literal(32)) {
    if (const Term whole = node->operands[0]; extract(whole, 0, 32) == low) return whole;
  }
  return make(Operator::bit_or, low, make(Operator::shift_left, high, Term::literal(32)));
}

Term Terms::fold(Operator op, Term start, std::span<const Term> tests) {
  Term previous;
  for (const Term test : tests) {
    if (std::exchange(previous, test) != test) start = make(op, start, test);
  }
  return start;
}

const Terms::Node* Terms::find(Term term) const {
  if (term.is_literal()) return nullptr;
  const auto found = nodes_.find(term.id());
  return found == nodes_.end() ? nullptr : &found->second;
}

std::vector<Term> Terms::leaves_of(Term term) const {
  std::vector<Term> leaves;
  boost::unordered_set<std::uint64_t> seen;
  for (std::vector<Term> pending = {term}; !pending.empty();) {
    const Term next = pending.back();
    pending.pop_back();
    if (next.is_literal() || !seen.insert(next.id()).second) continue;
    if (const Node* const node = find(next)) {
      pending.insert(pending.end(), node->operands.begin(), node->operands.end());
    } else {
      leaves.push_back(next);
    }
  }
  return leaves;
}

std::uint64_t Terms::evaluate(Term term, const Model& model, Model& memo) const {
  if (term.is_literal()) return term.value();
  if (const auto known = memo.find(term.id()); known != memo.end()) return known->second;
  const Node* const node = find(term);
  if (node == nullptr) {
    const auto given = model.find(term.id());
    return given == model.end() ? 0 : given->second;
  }
  std::array<std::uint64_t, 3> in{};
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = evaluate(node->operands[i], model, memo);
  return memo[term.id()] = node->op == Operator::call ? node->function(in[0], in[1], in[2])
                                                      : compute(node->op, in[0], in[1], in[2]);
}

}  // namespace inflight::explore
