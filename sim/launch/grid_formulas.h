#pragma once

#include <span>
#include <string>
#include <vector>
#include "op/input.h"
#include "text/expression.h"

namespace inflight::launch {

/// The sizes of a grid, as formulas of the arguments.
class GridFormulas {
 public:
  /// Throws InputError if one is malformed, or names an argument that was not given.
  GridFormulas(const Input& input, const LaunchOptions& options);

  const std::vector<Expression>& axes() const { return axes_; }
  /// For each variable of the formulas, the key under which `--arg` gave it, and its value.
  const std::vector<std::pair<std::string, std::int64_t>>& variables() const { return variables_; }
  /// Throws InputError if a size is out of range.
  Dim3 evaluate() const;

 private:
  Expression::Variable resolve(std::string_view name, const Input& input);

  const LaunchOptions& options_;
  std::vector<Expression> axes_;
  std::vector<std::pair<std::string, std::int64_t>> variables_;
};

}  // namespace inflight::launch
