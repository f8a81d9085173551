#include "explore/conditions.h"

#include <boost/unordered_set.hpp>
#include <set>

namespace inflight::explore {

void Conditions::add(Term holds, Grip grip, std::uint64_t place) {
  if (holds.is_literal() || known_.count(holds.id()) != 0) return;
  learn(holds, true);
  all_.push_back({holds, grip, terms_.leaves_of(holds), place});
  ++added_at_[place];
  for (const Term leaf : all_.back().leaves) by_leaf_[leaf.id()].push_back(all_.size() - 1);
}

void Conditions::learn(Term test, bool value) {
  const Terms::Node* const node = terms_.find(test);
  if (!known_.emplace(test.id(), value).second || node == nullptr) return;
  const auto [a, b, unused] = node->operands;
  if (a.width() != 1 || b.width() != 1) return;
  if (node->op == Operator::bit_xor && b == kTrue) learn(a, !value);
  if (node->op != (value ? Operator::bit_and : Operator::bit_or)) return;
  learn(a, value);
  learn(b, value);
}

std::optional<bool> Conditions::implied(Term test, unsigned depth) const {
  if (test.is_literal()) return test.value() != 0;
  if (const auto known = known_.find(test.id()); known != known_.end()) return known->second;
  const Terms::Node* const node = depth > 0 && test.width() == 1 ? terms_.find(test) : nullptr;
  if (node == nullptr || node->op < Operator::bit_and || node->op > Operator::bit_xor ||
      node->operands[0].width() != 1 || node->operands[1].width() != 1)
    return std::nullopt;
  const std::optional<bool> a = implied(node->operands[0], depth - 1);
  const std::optional<bool> b = implied(node->operands[1], depth - 1);
  if (a && b) return compute(node->op, *a ? 1 : 0, *b ? 1 : 0) != 0;
  const bool settles = node->op == Operator::bit_or;
  return node->op != Operator::bit_xor && (a == settles || b == settles) ? std::optional(settles)
                                                                         : std::nullopt;
}

Conditions::Grip Conditions::grip_of(const Condition& condition) const {
  const bool recurs = condition.place != 0 && added_at_.at(condition.place) > 1;
  return recurs ? std::min(condition.grip, Grip::recurring) : condition.grip;
}

std::vector<Term> Conditions::bearing_on(Term goal, std::size_t count, Grip least) const {
  std::set<std::size_t> chosen;
  boost::unordered_set<std::uint64_t> seen;
  for (std::vector<Term> pending = terms_.leaves_of(goal); !pending.empty();) {
    const auto users = by_leaf_.find(pending.back().id());
    pending.pop_back();
    if (users == by_leaf_.end() || !seen.insert(users->first).second) continue;
    for (const std::size_t index : users->second) {
      if (index >= count || grip_of(all_[index]) < least || !chosen.insert(index).second) continue;
      pending.insert(pending.end(), all_[index].leaves.begin(), all_[index].leaves.end());
    }
  }
  std::vector<Term> terms = {goal};
  for (const std::size_t index : chosen) terms.push_back(all_[index].holds);
  return terms;
}

}  // namespace inflight::explore
