#pragma once

#include <array>
#include <boost/unordered_map.hpp>
#include <span>
#include <vector>
#include "explore/operator.h"
#include "explore/term.h"

namespace inflight::explore {

/// Values for the terms that have no operands. Those that it lacks are 0.
using Model = boost::unordered_map<std::uint64_t, std::uint64_t>;

/// Makes terms, and remembers what they are made of. One that it does not remember stands for any
/// value at all, which can hide no path.
class Terms {
 public:
  using Function = std::uint64_t (*)(std::uint64_t, std::uint64_t, std::uint64_t);
  struct Node {
    Operator op{};
    std::uint16_t depth = 0;
    std::array<Term, 3> operands;
    Function function = nullptr;
  };

  Term constant(std::uint64_t value) {
    if (value >> 63 == (value >> 62 & 1)) return Term::literal(value);
    return intern({Operator::constant,
                   0,
                   {Term::literal(value & UINT32_MAX), Term::literal(value >> 32), kFalse}},
                  64);
  }
  Term make(Operator op, Term a, Term b, Term c = kFalse);
  /// `meaning` tells the function from others, as its address would not from run to run.
  Term call(Function function, std::uint64_t meaning, const std::array<Term, 3>& operands);
  /// `width` bits from bit `offset` on.
  Term extract(Term term, unsigned offset, unsigned width);
  Term join(Term low, Term high);
  Term is_zero(Term term) { return make(Operator::equal, term, kFalse); }
  Term is_nonzero(Term term) { return term.width() == 1 ? term : is_zero(is_zero(term)); }
  /// For tests, each of which is 0 or 1.
  Term any_of(std::span<const Term> tests) { return fold(Operator::bit_or, kFalse, tests); }
  Term all_of(std::span<const Term> tests) { return fold(Operator::bit_and, kTrue, tests); }

  /// Null for a term that has no operands, or that is not remembered.
  const Node* find(Term term) const;
  /// The terms without operands in a term.
  std::vector<Term> leaves_of(Term term) const;
  /// `memo` keeps the values of nodes from one call to the next, for one model.
  std::uint64_t evaluate(Term term, const Model& model, Model& memo) const;
  bool has_forgotten() const { return has_forgotten_; }

  /// While set, terms are of bulk data, which is remembered only as long as there is much room.
  bool is_bulk = false;

 private:
  static constexpr std::size_t kMaxBulkNodes = std::size_t{1} << 20;
  static constexpr std::size_t kMaxNodes = std::size_t{1} << 23;
  static constexpr unsigned kMaxDepth = 2000;

  std::optional<Term> simplified(Operator op, Term a, Term b, Term c);
  std::optional<Term> simplified(Operator op, Term a, std::uint64_t b);
  std::optional<Term> regrouped(Operator op, const Node& inner, std::uint64_t b);
  Term fold(Operator op, Term start, std::span<const Term> tests);
  Term intern(Node node, unsigned width, std::uint64_t meaning = 0);

  boost::unordered_map<std::uint64_t, Node> nodes_;
  bool has_forgotten_ = false;
};

}  // namespace inflight::explore
