#include "explore/bounds.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "explore/formula.h"
#include "explore/refutation.h"

namespace inflight::explore {
namespace {

/// A random formula of one variable: as a term, and as a number for each of its values.
class RandomFormula {
 public:
  RandomFormula(std::mt19937_64& random, Terms& terms, const Variable& variable) {
    std::vector<std::uint64_t> all(variable.range.count());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = variable.range.at(i);
    parts_.push_back({variable.term, all});
    for (int i = 0; i < 6; ++i) grow(random, terms);
  }

  Term term() const { return parts_.back().term; }
  const std::vector<std::uint64_t>& values() const { return parts_.back().values; }

 private:
  struct Part {
    Term term;
    std::vector<std::uint64_t> values;
  };

  void grow(std::mt19937_64& random, Terms& terms) {
    using enum Operator;
    constexpr Operator kOperators[] = {add,    subtract,      multiply,    bit_and,
                                       bit_or, bit_xor,       equal,       below,
                                       less,   shift_left,    shift_right, shift_right_signed,
                                       divide, divide_signed, sign_extend, select};
    constexpr std::uint64_t kConstants[] = {1,  3,  5,      16,         31,
                                            32, 63, 0xff00, UINT32_MAX, UINT64_MAX - 40};
    const Operator op = kOperators[random() % std::size(kOperators)];
    const std::uint64_t number =
        op == sign_extend ? 8 << random() % 3 : kConstants[random() % std::size(kConstants)];
    const Part a = parts_.back();
    const Part c = parts_[random() % parts_.size()];
    const Part b = op != sign_extend && random() % 3 == 0
                       ? parts_[random() % parts_.size()]
                       : Part{terms.constant(number), std::vector(a.values.size(), number)};
    Part result{terms.make(op, a.term, b.term, op == select ? c.term : kFalse), a.values};
    for (std::size_t i = 0; i < a.values.size(); ++i)
      result.values[i] = compute(op, a.values[i], b.values[i], c.values[i]);
    parts_.push_back(std::move(result));
  }

  std::vector<Part> parts_;
};

TEST(Terms, SimplifyingBoundingAndSolvingAgreeWithTryingEveryValue) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat
  std::mt19937_64 random(1);
  Terms terms;
  Solver solver(terms);
  int refuted = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::int64_t step = 1 + static_cast<std::int64_t>(random() % 4);
    const std::int64_t least = static_cast<std::int64_t>(random() % 200) - 100;
    const Variable variable{{"--arg", "0", least, least + 37 * step, step},
                            Term::opaque(0, least < 0 ? 64 : 16, Term::kOption)};
    const RandomFormula formula(random, terms, variable);
    for (std::size_t i = 0; i < formula.values().size(); ++i) {
      Model memo;
      ASSERT_EQ(terms.evaluate(formula.term(), {{variable.term.id(), variable.range.at(i)}}, memo),
                formula.values()[i])
          << round;
    }

    const std::uint64_t wanted = formula.values()[random() % 38] + round % 2;
    const auto first = std::ranges::find(formula.values(), wanted);
    const Term goal = terms.make(Operator::equal, formula.term(), terms.constant(wanted));
    const bool is_refuted = refutes(terms, {&goal, 1}, {&variable, 1}, {});
    ASSERT_EQ(is_refuted, first == formula.values().end()) << round;
    refuted += is_refuted ? 1 : 0;

    if (round % 75 != 0 || goal.is_literal()) continue;
    Model model;
    ASSERT_EQ(solver.solve({&goal, 1}, {}, {&variable, 1}, model),
              is_refuted ? Solver::Answer::none : Solver::Answer::found)
        << round;
    if (is_refuted) continue;
    EXPECT_EQ(model.at(variable.term.id()), variable.range.at(first - formula.values().begin()))
        << round;
  }
  EXPECT_GT(refuted, 500);
}

TEST(Terms, DifferentOperatorsOnNeighbouringWordsAreDifferentTerms) {
  Terms terms;
  std::set<std::uint64_t> ids;
  for (const Operator op : {Operator::add, Operator::multiply, Operator::bit_xor}) {
    for (std::uint64_t word = 0; word < 16; ++word)
      ids.insert(terms.make(op, Term::first_word().after(4 * word), Term::literal(7)).id());
  }
  EXPECT_EQ(ids.size(), 3 * 16);
}

TEST(Bounds, KeepAnIntervalThroughTheLowWordOfANegativeNumber) {
  const Bounds word =
      bounds_of(Operator::bit_and, Bounds::stepping(-48, -16, 16), Bounds::exactly(UINT32_MAX), {});
  EXPECT_EQ(word.least, 0xffffffd0);
  EXPECT_EQ(word.most, 0xfffffff0);
  EXPECT_FALSE(word.allows(0xffffffe1));
}

}  // namespace
}  // namespace inflight::explore
