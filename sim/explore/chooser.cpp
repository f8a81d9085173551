#include "explore/chooser.h"

#include <fmt/format.h>

namespace inflight::explore {
namespace {

Aims aims_for(std::span<const std::uint64_t> facts, std::uint64_t way) {
  Aims aims(facts.size());
  std::ranges::transform(facts, aims.begin(), [way](std::uint64_t fact) { return mix(fact, way); });
  return aims;
}

}  // namespace

Chooser::Chooser(Search& search, WaveIndex wave)
    : search_(search),
      terms_(search.terms),
      frontier_(search.frontier()),
      trail_(search.workgroup(wave / search.path().launch.waves).trail),
      number_(wave % search.path().launch.waves) {}

bool Chooser::decide(const Fork& fork, Term condition) {
  condition = terms_.is_nonzero(condition);
  if (condition.is_literal()) return condition.value() != 0;
  pin_calls(fork, condition);
  search_.has_loop_on_data |= fork.stays_if && condition.follows_data();

  const Trail::Situation now = trail_.at(number_, fork);
  search_.spend(static_cast<std::int64_t>(now.facts.size() / 8));
  const auto side_for = [&](bool side) {
    return Side{side ? condition : terms_.is_zero(condition), aims_for(now.facts, side ? 1 : 0),
                mix(now.history, side ? 1 : 0)};
  };
  bool side = search_.value_of(condition) != 0;
  Side own = side_for(side);
  const bool is_free = search_.pass_fork();
  if (!conditions().implied(condition)) {
    Side other = side_for(!side);
    if (is_free && condition.follows_data() && wants_other(fork, side, own, other) &&
        search_.steer(other.test)) {
      side = !side;
      std::swap(own, other);
    }
    leave(fork, !side, other);
    conditions().add(own.test, fork.stays_if ? Conditions::Grip::trip : Conditions::Grip::side,
                     mix(fork.key(), number_));
  }
  frontier_.meet(own.aims);
  frontier_.meet({&own.spare_aim, 1});
  trail_.take(number_, fork, side);
  return side;
}

bool Chooser::wants_other(const Fork& fork, bool side, const Side& own, const Side& other) {
  // A fork that is not known to end a loop may still be all that does.
  constexpr std::uint32_t kLongRun = 64;
  constexpr std::uint32_t kLongLoop = 1100;
  const std::uint32_t run = trail_.run_at(number_, fork);
  if (fork.stays_if) {
    const bool stays = side == *fork.stays_if;
    const bool should_stay = search_.is_long()
                                 ? run < kLongLoop
                                 : run < kMaxTrips && frontier_.has_new((stays ? own : other).aims);
    return stays != should_stay && (stays || search_.is_long() || frontier_.may_try(other.aims));
  }
  if (frontier_.has_new(own.aims)) return false;
  return frontier_.may_try(other.aims) || run % kLongRun == kLongRun - 1 ||
         (!frontier_.is_new(own.spare_aim) && frontier_.may_spare(other.spare_aim));
}

void Chooser::leave(const Fork& fork, bool side, const Side& other) {
  const std::uint32_t run = trail_.run_at(number_, fork);
  if (fork.stays_if == side && run >= kMaxTrips && run < 2 * kMaxTrips &&
      frontier_.has_new(other.aims)) {
    search_.fall_short(
        fork.line,
        fmt::format("the state at this loop's end has not repeated in {} trips", kMaxTrips));
  } else if (frontier_.may_try(other.aims)) {
    search_.defer({fork.line, other.aims, {other.test}});
  } else if (frontier_.may_spare(other.spare_aim)) {
    search_.defer(
        {.line = fork.line, .aims = {other.spare_aim}, .goals = {other.test}, .is_spare = true});
  }
}

std::uint64_t Chooser::decide_lanes(const Fork& fork, std::span<const Term> lanes,
                                    std::uint64_t candidates) {
  std::vector<Term> tests(lanes.size(), kFalse);
  std::vector<Term> open;
  std::uint64_t surely = 0;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if ((candidates >> lane & 1) == 0) continue;
    tests[lane] = terms_.is_nonzero(lanes[lane]);
    const std::optional<bool> known = conditions().implied(tests[lane]);
    if (!known) open.push_back(tests[lane]);
    if (known) candidates &= ~(std::uint64_t{1} << lane);
    if (known == true) surely |= std::uint64_t{1} << lane;
  }
  const Fork some{fork.line, surely == 0 ? fork.stays_if : std::nullopt, fork.part};
  const Term any = terms_.any_of(open);
  const Term all = terms_.all_of(open);
  if (!decide(some, any)) return surely;
  if (any == all) return surely | candidates;
  return surely | some_lanes({fork.line, std::nullopt, fork.part + 1}, tests, candidates);
}

/// Lanes only add bytes to an access, so it is enough that each is on at some time, and that they
/// are not always all on.
std::uint64_t Chooser::some_lanes(const Fork& fork, std::span<const Term> tests,
                                  std::uint64_t candidates) {
  const std::uint64_t state = trail_.at(number_, fork).facts.front();

  Turn more{fork.line};
  for (std::size_t lane = 0; lane < tests.size(); ++lane) {
    if ((candidates >> lane & 1) == 0) continue;
    more.aims.push_back(mix(state, lane + 2));
    more.goals.push_back(tests[lane]);
  }
  const Term all = terms_.all_of(more.goals);
  const Aims not_all = {mix(fork.key(), number_)};
  if (search_.pass_fork() && frontier_.has_new(more.aims) && search_.value_of(all) == 0 &&
      frontier_.may_try(Aims{more.aims.back()}))
    search_.steer(all);

  std::uint64_t mask = 0;
  for (std::size_t lane = 0; lane < tests.size(); ++lane) {
    if ((candidates >> lane & 1) == 0 || search_.value_of(tests[lane]) == 0) continue;
    mask |= std::uint64_t{1} << lane;
    frontier_.meet(Aims{mix(state, lane + 2)});
  }
  if (mask != candidates) frontier_.meet(not_all);
  if (frontier_.may_try(more.aims)) search_.defer(std::move(more));
  if (frontier_.may_try(not_all)) search_.defer({fork.line, not_all, {terms_.is_zero(all)}});
  for (std::size_t lane = 0; lane < tests.size(); ++lane) {
    if ((candidates >> lane & 1) != 0)
      conditions().add((mask >> lane & 1) != 0 ? tests[lane] : terms_.is_zero(tests[lane]),
                       Conditions::Grip::detail);
  }
  return mask;
}

void Chooser::insist(Term test) {
  if (search_.value_of(test) != 0 || search_.steer(test))
    conditions().add(test, Conditions::Grip::side);
}

std::optional<std::vector<std::uint64_t>> Chooser::pin(const Fork& fork,
                                                       std::span<const Term> row) {
  if (std::ranges::any_of(row, &Term::follows_data) && !search_.has_few_values(fork.key(), row))
    return std::nullopt;
  for (const Term term : row) pin_calls(fork, term);
  std::vector<std::uint64_t> values(row.size());
  std::ranges::transform(row, values.begin(), [&](Term term) { return search_.value_of(term); });
  const Term holds = all_equal(terms_, row, values);
  if (conditions().implied(holds)) return values;

  const std::uint64_t state = mix(trail_.at(number_, fork).facts.front(), row.size());
  if (is_only_shifted(state, values)) {
    conditions().add(holds, Conditions::Grip::trip);
    return values;
  }
  std::vector<std::vector<std::uint64_t>>& seen = search_.pinned_in(state);
  if (std::ranges::count(seen, values) == 0) seen.push_back(values);
  frontier_.meet(Aims{mix(state, seen.size())});
  search_.pass_fork();
  if (const Aims another = {mix(state, seen.size() + 1)}; seen.size() > kMaxValues) {
    search_.fall_short(
        fork.line,
        fmt::format("this depends on a value that takes more than {} forms", kMaxValues));
  } else if (frontier_.may_try(another)) {
    std::vector<Term> old(seen.size());
    std::ranges::transform(seen, old.begin(),
                           [&](const auto& some) { return all_equal(terms_, row, some); });
    search_.defer({fork.line, another, {terms_.is_zero(terms_.any_of(old))}});
  }
  conditions().add(holds, Conditions::Grip::trip);
  return values;
}

/// Whether they have been pinned in this state before, but for how far a walk had come.
bool Chooser::is_only_shifted(std::uint64_t state, std::vector<std::uint64_t> values) {
  const std::optional<Address> walk = trail_.walk_of(number_);
  if (!walk) return false;
  for (std::uint64_t& value : values) value -= *walk;
  std::vector<std::vector<std::uint64_t>>& seen = search_.pinned_in(mix(state, 0));
  if (std::ranges::count(seen, values) != 0) return true;
  seen.push_back(std::move(values));
  return false;
}

/// What a function with no formula gave holds only for the operands that it had.
void Chooser::pin_calls(const Fork& fork, Term term) {
  if (!term.follows_option() || !search_.path().vetted.insert(term.id()).second) return;
  const Terms::Node* const node = terms_.find(term);
  if (node == nullptr) {
    if (!term.follows_data() && std::ranges::count(search_.variables(), term, &Variable::term) == 0)
      search_.fall_short(fork.line, std::string(kNotFollowed));
    return;
  }
  const std::array<Term, 3> operands = node->operands;
  if (node->op == Operator::call) {
    pin({fork.line, std::nullopt, fork.part + 2}, operands);
    return;
  }
  for (const Term operand : operands) pin_calls(fork, operand);
}

}  // namespace inflight::explore
