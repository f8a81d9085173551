#include "launch/grid_formulas.h"

#include <fmt/format.h>
#include "launch/option_values.h"
#include "text/error.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::launch {
namespace {

template <typename Work>
auto for_grid(const LaunchOptions& options, const Work& work) try {
  return work();
} catch (const TextError& error) {
  throw InputError(fmt::format("--grid {}: {}", join(options.grid_formulas, ","), error.what()));
}

}  // namespace

GridFormulas::GridFormulas(const Input& input, const LaunchOptions& options) : options_(options) {
  for (const std::string& formula : options.grid_formulas) {
    for_grid(options, [&] {
      Scanner scanner(formula);
      axes_.push_back(
          Expression::parse(scanner, [&](std::string_view name) { return resolve(name, input); }));
      scanner.expect_end();
    });
  }
}

Expression::Variable GridFormulas::resolve(std::string_view name, const Input& input) {
  std::vector<std::string> keys = {std::string(name)};
  if (std::string_view index = name; consume_prefix(index, "arg") && parse_integer(index))
    keys.emplace_back(index);
  for (const KernelInfo& kernel : input.kernels()) {
    for (std::size_t i = 0;
         i < kernel.arguments.size() && (options_.kernel.empty() || kernel.name == options_.kernel);
         ++i) {
      if (keys.back() == std::to_string(i) || name == kernel.arguments[i].name)
        keys.insert(keys.begin(), {std::to_string(i), kernel.arguments[i].name});
    }
  }
  for (const auto* given : {&options_.arguments, &options_.parameters}) {
    const auto key =
        std::ranges::find_if(keys, [&](const std::string& one) { return given->contains(one); });
    if (key == keys.end()) continue;
    variables_.emplace_back(*key, parse_bounded(given->at(*key), INT64_MIN, INT64_MAX));
    return static_cast<Expression::Variable>(variables_.size() - 1);
  }
  throw TextError(fmt::format("'{}' is not an integer, nor an argument that --arg gives", name));
}

Dim3 GridFormulas::evaluate() const {
  std::vector<std::int64_t> values(variables_.size());
  std::ranges::transform(variables_, values.begin(),
                         [](const auto& variable) { return variable.second; });
  Dim3 grid = {1, 1, 1};
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    grid[axis] = for_grid(options_, [&] {
      return parse_bounded(std::to_string(axes_[axis].evaluate(values)), 1, Launch::kMaxWorkgroups);
    });
  }
  return grid;
}

}  // namespace inflight::launch
