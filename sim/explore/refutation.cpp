#include "explore/refutation.h"

#include "explore/bounds.h"

namespace inflight::explore {
namespace {

class Refutation {
 public:
  Refutation(const Terms& terms, std::span<const Term> conditions,
             std::span<const Variable> variables, const Model& model)
      : terms_(terms), model_(model), variables_(variables.begin(), variables.end()) {
    for (const Term condition : conditions) tests_.push_back(place_of(condition));
    std::erase_if(variables_,
                  [&](const Variable& variable) { return places_.count(variable.term.id()) == 0; });
  }

  bool holds() {
    if (is_false_throughout()) return true;
    const auto widest = std::ranges::max_element(
        variables_, {}, [](const Variable& variable) { return variable.range.count(); });
    if (widest == variables_.end() || widest->range.count() == 1 || ++splits_ > kMostSplits)
      return false;
    Range& range = widest->range;
    const Range whole = range;
    range.most = whole.at(whole.count() / 2 - 1);
    if (!holds()) return false;
    range = whole;
    range.least = whole.at(whole.count() / 2);
    if (!holds()) return false;
    range = whole;
    return true;
  }

 private:
  static constexpr unsigned kMostSplits = 1024;

  struct Step {
    Operator op;
    std::array<std::size_t, 3> operands;
    std::size_t result;
  };

  std::size_t place_of(Term term) {
    if (const auto known = places_.find(term.id()); known != places_.end()) return known->second;
    const Terms::Node* const node = terms_.find(term);
    const bool is_fixed = term.is_literal() || (node != nullptr && node->op == Operator::call);
    if (node != nullptr && !is_fixed) {
      const auto [a, b, c] = node->operands;
      const std::array operands = {place_of(a), place_of(b), place_of(c)};
      steps_.push_back({node->op, operands, bounds_.size()});
    }
    bounds_.push_back(is_fixed ? Bounds::exactly(terms_.evaluate(term, model_, memo_))
                               : Bounds::of_width(term.width()));
    return places_[term.id()] = bounds_.size() - 1;
  }

  bool is_false_throughout() {
    for (const auto& [range, term] : variables_)
      bounds_[places_.at(term.id())] = Bounds::stepping(range.least, range.most, range.step);
    auto step = steps_.begin();
    return std::ranges::any_of(tests_, [&](std::size_t test) {
      for (; step != steps_.end() && step->result <= test; ++step) {
        const auto [a, b, c] = step->operands;
        bounds_[step->result] = bounds_of(step->op, bounds_[a], bounds_[b], bounds_[c]);
      }
      return bounds_[test].is_zero();
    });
  }

  const Terms& terms_;
  const Model& model_;
  Model memo_;
  std::vector<Variable> variables_;
  boost::unordered_map<std::uint64_t, std::size_t> places_;
  std::vector<Bounds> bounds_;
  std::vector<Step> steps_;
  std::vector<std::size_t> tests_;
  unsigned splits_ = 0;
};

}  // namespace

bool refutes(const Terms& terms, std::span<const Term> conditions,
             std::span<const Variable> variables, const Model& model) {
  return Refutation(terms, conditions, variables, model).holds();
}

}  // namespace inflight::explore
