#include "explore/expressions.h"
#include "explore/formula.h"
#include "frontend/trace/wave.h"

namespace inflight::trace {

// A variable with a term gets a value only when something other than control flow uses it.

explore::Term Wave::term_of(const Expression& expression) const {
  std::vector<explore::Term> all(variables_.size());
  std::ranges::transform(variables_, all.begin(),
                         [&](std::int64_t value) { return tracker_->terms().constant(value); });
  for (const auto& [variable, term] : terms_) all[variable] = term;
  return explore::term_of(expression, tracker_->terms(), all);
}

void Wave::refresh() const {
  for (const auto& [variable, term] : terms_)
    variables_[variable] = static_cast<std::int64_t>(tracker_->search().value_of(term));
}

void Wave::shape(const Expression& expression) const {
  const explore::Term term = term_of(expression);
  if (!term.is_literal() && !tracker_->pin({&term, 1}, pinned_++))
    throw GiveUp{"give --data: this depends on a loaded word that can take many values"};
  refresh();
}

void Wave::assign(Expression::Variable variable, const Expression& value) {
  const explore::Term term = terms_.empty() ? explore::kFalse : term_of(value);
  if (!term.is_literal()) {
    terms_[index_of(variable)] = term;
    return;
  }
  variables_[index_of(variable)] = (*this)(value);
  terms_.erase(index_of(variable));
}

bool Wave::advance(Expression::Variable counter, std::int64_t stride) {
  if (const auto term = terms_.find(index_of(counter)); term != terms_.end())
    term->second = (explore::Symbol{&tracker_->terms(), term->second} + stride).term;
  std::int64_t& value = variables_[index_of(counter)];
  return !__builtin_add_overflow(value, stride, &value);
}

bool Wave::holds(const Expression& test) {
  return terms_.empty() ? (*this)(test) != 0 : tracker_->decide(term_of(test));
}

bool Wave::is_below(Expression::Variable counter, const Expression& end) {
  if (terms_.empty()) return (*this)[counter] < (*this)(end);
  const auto term = terms_.find(index_of(counter));
  explore::Terms& terms = tracker_->terms();
  return tracker_->decide(
      terms.make(explore::Operator::less,
                 term != terms_.end() ? term->second : terms.constant((*this)[counter]),
                 term_of(end)),
      true);
}

bool Wave::observe_unknown(const Footprint& word) {
  if (!tracker_) return false;
  const explore::Term bits = word.unknown != 0
                                 ? tracker_->fresh()
                                 : tracker_->memory(word.space, word.peer).load(word.base, 4);
  tracker_->search().path().required.push_back(bits);
  terms_[index_of(*step_->result)] =
      explore::formula::sign_extend(explore::Symbol{&tracker_->terms(), bits}, 32).term;
  return true;
}

}  // namespace inflight::trace
