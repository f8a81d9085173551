#pragma once

#include <memory>
#include <set>
#include <string>
#include "explore/frontier.h"
#include "explore/path.h"
#include "explore/solver.h"

namespace inflight::explore {

constexpr std::string_view kBudgetSpent = "the search's budget is spent";

/// A concolic search for the paths of one launch. Each replay follows a model: values for the
/// options that vary and for the data that was not given. At a fork it notes the side not taken,
/// and the search later solves for a model that takes it, unless some replay has by then brought
/// the same facts that way.
class Search {
 public:
  /// Why the search could not do all that it should have.
  struct Shortfall {
    unsigned line = 0;
    std::string reason;
  };

  /// `budget` counts instructions, and is spent as the search goes.
  Search(const Machine& machine, std::int64_t& budget);

  // For whoever runs the replays.

  /// Makes an option vary. It has `value` until the search gives it another.
  void vary(Range range, std::int64_t value);
  /// Moves on to the next model. Returns false once there is none.
  bool advance();
  /// Makes the next replay one in which loops on data run long, and that leads to no others.
  void lengthen();
  const std::vector<Variable>& variables() const { return variables_; }
  /// The words of global memory on which the latest replay depended.
  std::map<Address, std::int32_t> words();
  const std::optional<Shortfall>& shortfall() const { return shortfall_; }
  std::size_t open_turns() const { return frontier_.needed(); }
  /// The latest replay was only for the sake of a spare turn.
  bool is_spare() const { return is_spare_; }
  bool is_spent() const { return budget_ < 0; }

  Terms terms;
  /// The sizes of the grid that follow options.
  std::vector<Term> grid;
  /// The lines whose writes are to carry their terms.
  std::set<unsigned> compared_lines;
  /// Whether to look for values at which global accesses that are apart would meet.
  bool watches_spacing = false;
  bool has_loop_on_data = false;

  // For a front end, and for its waves' trackers.

  /// Call before each pass over the program. `given` is what global memory starts with.
  void begin(const Launch& launch, const state::KnownMemory* given = nullptr);
  Path& path() const { return *path_; }
  Path::Workgroup& workgroup(WorkgroupIndex index);
  std::uint64_t value_of(Term term) { return terms.evaluate(term, model_, memo_); }
  Frontier& frontier() { return frontier_; }
  /// Counts a fork. Returns whether the replay is past those at which it must follow its model.
  bool pass_fork() { return ++forks_ > fixed_forks_; }
  bool is_long() const { return is_long_; }
  /// Changes the data so that `goal` holds, if the replay so far allows that.
  bool steer(Term goal);
  /// Whether the terms can take few enough values together, as the replay stands, to try each.
  bool has_few_values(std::uint64_t key, std::span<const Term> row);
  /// The values that have been pinned in one state.
  std::vector<std::vector<std::uint64_t>>& pinned_in(std::uint64_t state) { return pinned_[state]; }
  /// Leaves a turn at the latest fork for a later replay.
  void defer(Turn turn);
  void spend(std::int64_t instructions) { budget_ -= instructions; }
  void fall_short(unsigned line, std::string reason);

 private:
  void fix_grid();
  void defer_reorderings();
  bool take(const Turn& turn);
  bool guess(Term goal, std::span<const Term> conditions);
  Solver::Answer solve(std::span<const Term> conditions, std::span<const Term> wishes,
                       std::span<const Variable> variables, Model& model);
  std::vector<Variable> fixed_variables();

  const Machine& machine_;
  std::int64_t& budget_;
  std::uint64_t solver_steps_ = 0;
  Solver solver_{terms};
  Frontier frontier_;
  std::vector<Variable> variables_;
  Model model_;
  Model memo_;
  std::unique_ptr<Path> path_;
  /// The model as it will stand at the end of the pass.
  std::shared_ptr<Model> final_model_;
  std::size_t forks_ = 0;
  std::size_t fixed_forks_ = 0;
  bool is_long_ = false;
  bool is_spare_ = false;

  IdVector<CounterId, std::uint32_t> deepest_waits_;
  std::map<std::uint64_t, bool> few_valued_;
  std::map<std::uint64_t, std::vector<std::vector<std::uint64_t>>> pinned_;
  boost::unordered_set<std::uint64_t> asked_;
  boost::unordered_set<std::uint64_t> replayed_;
  std::optional<Shortfall> shortfall_;
};

/// The test that each of some terms has its value.
Term all_equal(Terms& terms, std::span<const Term> row, std::span<const std::uint64_t> values);

}  // namespace inflight::explore
