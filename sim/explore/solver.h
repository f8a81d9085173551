#pragma once

#include <memory>
#include <span>
#include <vector>

#include "explore/terms.h"
#include "op/input.h"

namespace z3 {
class context;  // NOLINT(readability-identifier-naming): Z3's own name
}

namespace inflight::explore {

/// An option whose value the search chooses.
struct Variable {
  Range range;
  Term term;
};

/// Finds values for which some terms are all nonzero.
class Solver {
 public:
  enum class Answer : std::uint8_t { found, none, gave_up };

  explicit Solver(const Terms& terms);
  ~Solver();

  /// Changes in `model` only what the conditions mention. It grants as many `wishes` as it can, the
  /// last ones first. Then each range that the user gave gets its least possible value in turn, and
  /// all else gets a value that a user might have chosen.
  ///
  /// A count that nobody gave is never made to overflow, unless the first condition alone needs
  /// that.
  Answer solve(std::span<const Term> conditions, std::span<const Term> wishes,
               std::span<const Variable> variables, Model& model);

  /// Z3's own count of its work so far, which is the same on every host.
  std::uint64_t steps() const;

 private:
  const Terms& terms_;
  std::unique_ptr<z3::context> context_;  // made on first use, since most checks never need one
};

}  // namespace inflight::explore
