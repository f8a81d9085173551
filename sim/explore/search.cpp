#include "explore/search.h"

#include <utility>
#include "explore/nearby.h"
#include "explore/refutation.h"

namespace inflight::explore {
namespace {

using Grip = Conditions::Grip;

/// What a question counts for, in instructions, and how much more if it needs the solver.
constexpr std::int64_t kQuestionCost = 500;
constexpr std::int64_t kSolverCost = 20'000;
constexpr std::int64_t kSolverStepsInOne = 4;

std::uint64_t digest_of_model(const Model& model) {
  std::uint64_t digest = 0;
  for (const auto& [leaf, value] : model) digest += value == 0 ? 0 : mix(mix(leaf, 0), value);
  return digest;
}

}  // namespace

Term all_equal(Terms& terms, std::span<const Term> row, std::span<const std::uint64_t> values) {
  std::vector<Term> tests;
  for (std::size_t i = 0; i < std::min(row.size(), values.size()); ++i)
    tests.push_back(terms.make(Operator::equal, row[i], terms.constant(values[i])));
  return terms.all_of(tests);
}

Search::Search(const Machine& machine, std::int64_t& budget)
    : machine_(machine), budget_(budget), deepest_waits_(machine.counters.size()) {}

void Search::vary(Range range, std::int64_t value) {
  const Term term = Term::opaque(variables_.size(),
                                 range.least >= 0 ? std::bit_width<std::uint64_t>(range.most) : 64,
                                 Term::kOption);
  variables_.push_back({std::move(range), term});
  model_[term.id()] = static_cast<std::uint64_t>(value);
}

void Search::begin(const Launch& launch, const state::KnownMemory* given) {
  // A further pass over one model must go where the one before it went.
  fixed_forks_ = std::max(fixed_forks_, std::exchange(forks_, 0));
  if (final_model_) *final_model_ = model_;
  final_model_ = std::make_shared<Model>();
  path_.reset(
      new Path{launch, std::make_shared<Conditions>(terms), {terms, Term::first_word(), given}});
  fix_grid();
}

/// Workgroups are like a loop's trips, in that a few numbers of them stand for all.
void Search::fix_grid() {
  constexpr std::size_t kSizesTried = 4;
  for (const Term size : grid) {
    const std::vector<std::uint64_t> now = {value_of(size)};
    std::vector<std::vector<std::uint64_t>>& seen = pinned_in(size.id());
    if (std::ranges::count(seen, now) == 0) seen.push_back(now);
    frontier_.meet(Aims{mix(size.id(), seen.size())});
    if (seen.size() < kSizesTried)
      defer({0,
             {mix(size.id(), seen.size() + 1)},
             {terms.make(Operator::below, terms.constant(now[0]), size)}});
    path_->conditions->add(all_equal(terms, {&size, 1}, now), Grip::trip);
  }
}

Path::Workgroup& Search::workgroup(WorkgroupIndex index) {
  const auto found = path_->workgroups.find(index);
  if (found != path_->workgroups.end()) return found->second;
  return path_->workgroups
      .emplace(index, Path::Workgroup{{machine_, path_->launch, deepest_waits_}})
      .first->second;
}

void Search::defer(Turn turn) {
  if (is_long_) return;
  turn.conditions = path_->conditions;
  turn.count = path_->conditions->size();
  turn.forks = forks_;
  turn.model = final_model_;
  frontier_.add(std::move(turn));
}

void Search::defer_reorderings() {
  for (const auto& [line, test] : path_->spacing.reorderings(terms, variables_)) {
    const Aims aims = {mix(test.id(), 0)};
    if (frontier_.may_try(aims)) defer({line, aims, {test}, Grip::detail});
  }
}

bool Search::advance() {
  if (watches_spacing && final_model_) defer_reorderings();
  if (final_model_) *std::exchange(final_model_, nullptr) = model_;
  replayed_.insert(digest_of_model(model_));
  while (const std::optional<Turn> turn = frontier_.next()) {
    if (is_spent()) {
      // Spare turns come last, and the verdict does not rest on them.
      if (!turn->is_spare) fall_short(turn->line, std::string(kBudgetSpent));
      return false;
    }
    if (take(*turn)) return true;
  }
  return false;
}

bool Search::take(const Turn& turn) {
  const Term goal = terms.any_of(turn.goals);
  const std::span<const Term> wishes(turn.goals.data(),
                                     turn.goals.size() > 1 ? turn.goals.size() : 0);
  // With other trip counts the replay may go elsewhere, but it is a replay all the same.
  for (const Grip grip : {turn.grip, Grip::recurring, Grip::side}) {
    if (grip != turn.grip && (turn.grip == Grip::detail || turn.is_spare)) break;
    const std::vector<Term> conditions = turn.conditions->bearing_on(goal, turn.count, grip);
    std::uint64_t question = 0;
    for (const Term condition : conditions) question = mix(question, condition.id());
    if (asked_.count(question) != 0) continue;

    Model model = *turn.model;
    const Solver::Answer answer = solve(conditions, wishes, variables_, model);
    if (answer == Solver::Answer::gave_up)
      fall_short(turn.line, "the solver cannot tell whether this can go another way");
    if (answer != Solver::Answer::found) {
      asked_.insert(question);
      continue;
    }
    if (!replayed_.insert(digest_of_model(model)).second) return false;
    model_ = std::move(model);
    memo_.clear();
    forks_ = 0;
    fixed_forks_ = turn.forks;
    is_spare_ = turn.is_spare;
    return true;
  }
  return false;
}

void Search::lengthen() {
  is_long_ = is_spare_ = true;
  forks_ = fixed_forks_ = 0;
}

std::vector<Variable> Search::fixed_variables() {
  std::vector<Variable> fixed = variables_;
  for (auto& [range, term] : fixed)
    range.least = range.most = static_cast<std::int64_t>(value_of(term));
  return fixed;
}

bool Search::steer(Term goal) {
  if (!goal.follows_data()) return false;
  const std::vector<Term> conditions = path_->conditions->bearing_on(goal, SIZE_MAX, Grip::detail);
  if (!guess(goal, conditions) &&
      solve(conditions, {}, fixed_variables(), model_) != Solver::Answer::found)
    return false;
  memo_.clear();
  return true;
}

/// Most tests are of a flag or a count, and need no solver.
bool Search::guess(Term goal, std::span<const Term> conditions) {
  constexpr std::uint64_t kLongCount = 1100;
  Model before;
  for (const Term leaf : terms.leaves_of(goal)) {
    if (leaf.follows_data()) before[leaf.id()] = value_of(leaf);
  }
  for (const std::uint64_t value : {is_long_ ? kLongCount : 1, std::uint64_t{0}}) {
    for (const auto& entry : before) model_[entry.first] = value;
    Model memo;
    const auto holds = [&](Term test) { return terms.evaluate(test, model_, memo) != 0; };
    if (std::ranges::all_of(conditions, holds)) return true;
  }
  for (const auto& [leaf, value] : before) model_[leaf] = value;
  return false;
}

bool Search::has_few_values(std::uint64_t key, std::span<const Term> row) {
  constexpr unsigned kFew = 16;
  const auto [entry, is_new] = few_valued_.try_emplace(key, false);
  std::vector<std::uint64_t> values(row.size());
  Model model = model_;
  Term is_other = kTrue;
  for (unsigned found = 0; is_new && found < kFew && !entry->second; ++found) {
    Model memo;
    std::ranges::transform(row, values.begin(),
                           [&](Term term) { return terms.evaluate(term, model, memo); });
    is_other =
        terms.make(Operator::bit_and, is_other, terms.is_zero(all_equal(terms, row, values)));
    const Solver::Answer answer = solve({&is_other, 1}, {}, variables_, model);
    if (answer == Solver::Answer::gave_up) break;
    entry->second = answer == Solver::Answer::none;
  }
  return entry->second;
}

Solver::Answer Search::solve(std::span<const Term> conditions, std::span<const Term> wishes,
                             std::span<const Variable> variables, Model& model) {
  spend(kQuestionCost);
  if (refutes(terms, conditions, variables, model)) return Solver::Answer::none;
  if (wishes.empty() && find_nearby(terms, conditions, variables, model))
    return Solver::Answer::found;
  const Solver::Answer answer = solver_.solve(conditions, wishes, variables, model);
  const std::uint64_t before = std::exchange(solver_steps_, solver_.steps());
  spend(
      std::max(kSolverCost, static_cast<std::int64_t>(solver_steps_ - before) / kSolverStepsInOne));
  return answer;
}

std::map<Address, std::int32_t> Search::words() {
  std::vector<Term> leaves;
  for (const Term term : path_->required)
    std::ranges::copy(terms.leaves_of(term), std::back_inserter(leaves));
  for (const Conditions::Condition& condition : path_->conditions->all())
    std::ranges::copy(condition.leaves, std::back_inserter(leaves));
  std::map<Address, std::int32_t> words;
  for (const Term leaf : leaves) {
    if (const auto address = leaf.word())
      words[*address] = static_cast<std::int32_t>(value_of(leaf));
  }
  return words;
}

void Search::fall_short(unsigned line, std::string reason) {
  if (!shortfall_ && !is_long_) shortfall_ = {line, std::move(reason)};
}

}  // namespace inflight::explore
