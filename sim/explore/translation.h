#pragma once

#include <z3++.h>
#include <map>
#include <set>
#include "explore/terms.h"

namespace inflight::explore {

/// Puts the terms of one question into Z3's bit vectors.
class Translation {
 public:
  /// Calls take their values from `model`: whoever relies on one has pinned its operands.
  Translation(z3::context& context, const Terms& terms, const Model& model)
      : context_(context), terms_(terms), model_(model) {}

  z3::expr of(Term term);
  z3::expr number(std::uint64_t value) const { return context_.bv_val(value, 64); }
  /// What must hold of the quotients in the terms so far.
  z3::expr definitions() const { return z3::mk_and(definitions_); }
  /// By id, those of the terms so far.
  const std::map<std::uint64_t, z3::expr>& leaves() const { return leaves_; }
  /// Whether a leaf is added to or multiplied, rather than only tested or taken apart.
  bool is_count(std::uint64_t leaf) const { return counts_.contains(leaf); }

 private:
  z3::expr of(const Terms::Node& node);
  z3::expr quotient(const z3::expr& dividend, std::uint64_t divisor);
  void note_count(Term operand);

  z3::context& context_;
  const Terms& terms_;
  const Model& model_;
  Model memo_;
  z3::expr_vector definitions_{context_};
  std::map<std::uint64_t, z3::expr> nodes_;
  std::map<std::uint64_t, z3::expr> leaves_;
  std::set<std::uint64_t> counts_;
};

}  // namespace inflight::explore
