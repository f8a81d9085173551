#include "op/launch_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "text/strings.h"

namespace inflight {

void require_only(const LaunchOptions& options, std::initializer_list<std::string_view> used,
                  std::string_view subject) {
  // Every launch has at least one device, and one workgroup in a cluster.
  const std::pair<std::string_view, bool> given[] = {
      {"--block", options.block.has_value()},
      {"--grid", options.grid.has_value()},
      {"--grid full", options.fill_chip},
      {"--cluster", options.cluster && volume(*options.cluster) > 1},
      {"--shared", options.shared_bytes.has_value()},
      {"--devices", options.devices.value_or(1) > 1},
      {"-D", !options.parameters.empty()},
      {"--arg", !options.arguments.empty()},
      {"--data", !options.data.empty()},
      {"--alias", !options.aliases.empty()},
      {"--split-axis", options.split_axis.has_value()},
      {"--outputs", options.outputs.has_value()},
      {"--kernarg", !options.argument_words.empty()},
      {"--reg", !options.registers.empty()},
      {"--branch", !options.branches.empty()},
      {"--tensor-map", !options.tensor_maps.empty()},
      {"--assume", options.assume}};
  for (const auto& [flag, is_given] : given) {
    if (!is_given || is_one_of(flag, used)) continue;
    throw InputError(fmt::format("{} does not apply to {}, whose launch takes {}", flag, subject,
                                 fmt::join(used, ", ")));
  }
}

void fail_to_choose_kernel(const std::string& wanted, const std::vector<std::string>& names,
                           const SourceFile& file) {
  if (!wanted.empty()) {
    throw InputError(file.at(0),
                     fmt::format("there is no kernel '{}'{}", wanted, suggestion(wanted, names)));
  }
  constexpr std::size_t kMaxListed = 8;
  std::vector<std::string> listed = names;
  if (listed.size() > kMaxListed) {
    listed.resize(kMaxListed);
    listed.emplace_back("...");
  }
  throw InputError(file.at(0), fmt::format("the file has {}; choose one with --kernel: {}",
                                           counted(names.size(), "kernel"), join(listed)));
}

std::vector<std::size_t> first_aliases(
    const LaunchOptions& options, std::size_t parameters,
    const std::function<std::size_t(const std::string&)>& index_of_key) {
  std::vector<std::size_t> first(parameters);
  std::iota(first.begin(), first.end(), 0);
  for (const auto& [one, other] : options.aliases) {
    const std::size_t a = first[index_of_key(one)];
    const std::size_t b = first[index_of_key(other)];
    std::ranges::replace(first, std::max(a, b), std::size_t{std::min(a, b)});
  }
  return first;
}

}  // namespace inflight
