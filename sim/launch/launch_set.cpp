#include "launch/launch_set.h"

#include <fmt/core.h>

#include <utility>

#include "launch/option_values.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::launch {

bool LaunchSet::takes_list(std::string_view flag) {
  return is_one_of(flag, {"--arg", "--kernarg", "--reg", "-D"});
}

void LaunchSet::apply_list(std::string_view flag, std::string_view assignment) {
  Axis axis{.flag = std::string(flag), .key = {}, .values = {}};
  try {
    const auto [key, text] = parse_assignment(assignment);
    axis.key = key;
    // A trace's parameters may size its buffers, so each of their values is replayed.
    const std::string listed =
        flag == "-D" && is_range(text) ? text.substr(text.find(':') + 1) : text;
    axis.values = is_list(listed) && !is_range(listed) ? parse_list(listed) : std::vector{listed};
  } catch (const TextError& error) {
    throw InputError(fmt::format("{} {}: {}", flag, assignment, error.what()));
  }
  // The last one stays, which is all there is to do for a single value.
  for (const std::string& value : axis.values) apply_option(request, flag, axis.key + "=" + value);
  std::erase_if(axes_, [&](const Axis& old) { return old.flag == flag && old.key == axis.key; });
  if (axis.values.size() > 1) axes_.push_back(std::move(axis));
}

std::vector<ListedLaunch> LaunchSet::combinations() const {
  std::vector<ListedLaunch> all(1);
  for (const Axis& axis : axes_) {
    if (all.size() * axis.values.size() > kMaxCombinations) {
      throw InputError(fmt::format("{} {}: the lists make more than the limit of {} launches",
                                   axis.flag, axis.key, with_commas(kMaxCombinations)));
    }
    for (const ListedLaunch& partial : std::exchange(all, {})) {
      for (const std::string& value : axis.values) {
        std::vector<std::string>& options = all.emplace_back(partial).options;
        options.insert(options.end(), {axis.flag, axis.key + "=" + value});
      }
    }
  }
  return all;
}

std::vector<ListedLaunch> LaunchSet::launches(const Input& input) const {
  std::vector<ListedLaunch> of_one_kernel = combinations();
  if (!all_kernels) return of_one_kernel;
  if (!request.launch.kernel.empty()) throw InputError("give --kernel or --all-kernels, not both");
  std::vector<ListedLaunch> all;
  for (const KernelInfo& kernel : input.kernels()) {
    for (ListedLaunch launch : of_one_kernel) {
      launch.kernel = kernel.name;
      launch.line = kernel.line;
      all.push_back(std::move(launch));
    }
  }
  return all.empty() ? of_one_kernel : all;
}

Request LaunchSet::request_for(const ListedLaunch& launch) const {
  Request whole = request;
  apply_options(whole, launch.options);
  if (!launch.kernel.empty()) whole.launch.kernel = launch.kernel;
  return whole;
}

}  // namespace inflight::launch
