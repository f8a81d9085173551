#include "explore/solver.h"

#include <algorithm>
#include <bit>
#include "explore/translation.h"

namespace inflight::explore {
namespace {

/// One question, and the best answer so far.
class Question {
 public:
  Question(z3::context& context, const Terms& terms, std::span<const Variable> variables,
           const Model& before)
      : context_(context),
        variables_(variables),
        before_(before),
        translation_(context, terms, before),
        solver_(context, z3::solver::simple()),
        found_(context) {
    // A limit on steps, unlike one on time, gives the same answer on every host.
    constexpr unsigned kMaxSteps = 20'000'000;
    solver_.set("rlimit", kMaxSteps);
  }

  z3::check_result ask(std::span<const Term> conditions) {
    const z3::expr goal = translation_.of(conditions.front()) != 0;
    z3::expr_vector others(context_);
    for (const Term condition : conditions.subspan(1))
      others.push_back(translation_.of(condition) != 0);
    solver_.add(goal && translation_.definitions());
    bound_variables();

    const z3::expr modest = modesty();
    if (!modest.is_true() && allows(modest)) solver_.add(modest);
    solver_.add(z3::mk_and(others));
    const z3::check_result result = solver_.check();
    if (result == z3::sat) found_ = solver_.get_model();
    return result;
  }

  void grant(std::span<const Term> wishes) {
    z3::expr_vector tests(context_);
    for (const Term wish : wishes) tests.push_back(translation_.of(wish) != 0);
    if (prefer(z3::mk_and(tests)) || wishes.size() == 1) return;
    grant(wishes.subspan(wishes.size() / 2));
    grant(wishes.first(wishes.size() / 2));
  }

  void simplify() {
    for (const auto& [variable, position] : positions_)
      variable->range.is_assumed ? stay_near(*variable, position) : minimise(position);
    z3::expr_vector small(context_);
    z3::expr_vector near_zero(context_);
    for (const auto& [id, leaf] : translation_.leaves()) {
      if (variable_of(id) != nullptr) continue;
      small.push_back(z3::ule(leaf, 255));
      near_zero.push_back(z3::ule((leaf + 1) & number(UINT32_MAX), 4096));
    }
    if (!prefer(z3::mk_and(small))) prefer(z3::mk_and(near_zero));
  }

  void write_to(Model& model) const {
    for (const auto& [id, leaf] : translation_.leaves())
      model[id] = found_.eval(leaf, true).get_numeral_uint64();
  }

 private:
  static constexpr std::uint64_t kModest = 1 << 20;

  z3::expr number(std::uint64_t value) const { return translation_.number(value); }
  std::uint64_t value_before(std::uint64_t leaf) const {
    return before_.count(leaf) != 0 ? before_.at(leaf) : 0;
  }
  const Variable* variable_of(std::uint64_t leaf) const {
    const auto found = std::ranges::find(
        variables_, leaf, [](const Variable& variable) { return variable.term.id(); });
    return found == variables_.end() ? nullptr : &*found;
  }

  void bound_variables() {
    for (const Variable& variable : variables_) {
      const Range& range = variable.range;
      if (!translation_.leaves().contains(variable.term.id())) continue;
      const unsigned bits = std::max<unsigned>(std::bit_width(range.count() - 1), 1);
      const z3::expr position =
          z3::zext(context_.bv_const((range.flag + range.key).c_str(), bits), 64 - bits);
      solver_.add(translation_.of(variable.term) ==
                      number(range.least) + position * number(range.step) &&
                  z3::ule(position, number(range.count() - 1)));
      positions_.emplace_back(&variable, position);
    }
  }

  /// That no count is near overflowing. Nothing is asked once some test has needed a large one.
  z3::expr modesty() const {
    z3::expr all = context_.bool_val(true);
    for (const auto& [id, leaf] : translation_.leaves()) {
      const Variable* const variable = variable_of(id);
      if (variable != nullptr ? !variable->range.is_assumed : !translation_.is_count(id)) continue;
      // A size is not negative, but a loaded word may be.
      const std::uint64_t below_zero = variable != nullptr ? 0 : kModest;
      if (static_cast<std::uint32_t>(value_before(id) + below_zero) > kModest + below_zero)
        return context_.bool_val(true);
      all = all &&
            z3::ule((leaf + number(below_zero)) & number(UINT32_MAX), number(kModest + below_zero));
    }
    return all;
  }

  bool allows(const z3::expr& extra) {
    solver_.push();
    solver_.add(extra);
    const bool holds = solver_.check() == z3::sat;
    if (holds) found_ = solver_.get_model();
    solver_.pop();
    return holds;
  }

  /// Makes it hold from now on, if it can.
  bool prefer(const z3::expr& extra) {
    if (!found_.eval(extra, true).is_true() && !allows(extra)) return false;
    solver_.add(extra);
    return true;
  }

  void stay_near(const Variable& variable, const z3::expr& position) {
    const z3::expr leaf = translation_.of(variable.term);
    const z3::expr before = number(value_before(variable.term.id()));
    if (prefer(leaf == before)) return;
    prefer((leaf & 15) == 0 && leaf != 0);
    minimise(prefer(z3::ugt(leaf, before)) ? position : before - leaf);
  }

  /// Most answers are small, so it looks there first.
  void minimise(const z3::expr& value) {
    const auto best = [&] { return found_.eval(value, true).get_numeral_uint64(); };
    for (std::uint64_t floor = 0; floor < best();) {
      const std::uint64_t bound = floor + std::min((best() - floor) / 2, 8 * floor + 255);
      if (!prefer(z3::ule(value, number(bound)))) floor = bound + 1;
    }
  }

  z3::context& context_;
  std::span<const Variable> variables_;
  const Model& before_;
  Translation translation_;
  z3::solver solver_;
  z3::model found_;
  std::vector<std::pair<const Variable*, z3::expr>> positions_;
};

}  // namespace

Solver::Solver(const Terms& terms) : terms_(terms) {}
Solver::~Solver() = default;

Solver::Answer Solver::solve(std::span<const Term> conditions, std::span<const Term> wishes,
                             std::span<const Variable> variables, Model& model) {
  if (!context_) context_ = std::make_unique<z3::context>();
  Question question(*context_, terms_, variables, model);
  const z3::check_result result = question.ask(conditions);
  if (result != z3::sat) return result == z3::unsat ? Answer::none : Answer::gave_up;
  question.grant(wishes);
  question.simplify();
  question.write_to(model);
  return Answer::found;
}

std::uint64_t Solver::steps() const {
  if (!context_) return 0;
  const z3::stats statistics = z3::solver(*context_, z3::solver::simple()).statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) == "rlimit count")
      return statistics.is_uint(i) ? statistics.uint_value(i)
                                   : static_cast<std::uint64_t>(statistics.double_value(i));
  }
  return 0;
}

}  // namespace inflight::explore
