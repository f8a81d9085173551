#include "op/launch_options.h"

#include <fmt/format.h>
#include <boost/core/demangle.hpp>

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
      {"--registers", options.thread_registers.has_value()},
      {"--spills", options.spilled_bytes.has_value()},
      {"--devices", options.devices.value_or(1) > 1},
      {"-D", !options.parameters.empty()},
      {"--arg", !options.arguments.empty()},
      {"--data", !options.data.empty()},
      {"--data N@DEVICE", !options.device_data.empty()},
      {"--arg N=@FILE", !options.argument_bytes.empty()},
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

std::size_t choose_kernel_name(const std::vector<std::string>& names, const std::string& wanted,
                               const SourceFile& file) {
  if (const auto exact = std::ranges::find(names, wanted); exact != names.end() && !wanted.empty())
    return static_cast<std::size_t>(exact - names.begin());
  std::vector<std::size_t> whole;
  std::vector<std::size_t> partial;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string plain = boost::core::demangle(names[i].c_str());
    if (!wanted.empty() && (plain == wanted || plain.starts_with(wanted + "("))) whole.push_back(i);
    if (contains(names[i], wanted) || contains(plain, wanted)) partial.push_back(i);
  }
  const std::vector<std::size_t>& found = whole.empty() ? partial : whole;
  if (found.size() == 1) return found.front();
  if (found.empty() && !wanted.empty()) {
    throw InputError(file.at(0),
                     fmt::format("there is no kernel '{}'{}", wanted, suggestion(wanted, names)));
  }
  constexpr std::size_t kMaxListed = 8;
  std::vector<std::string> listed;
  listed.reserve(found.size());
  for (const std::size_t index : found) listed.push_back(names[index]);
  if (listed.size() > kMaxListed) {
    listed.resize(kMaxListed);
    listed.emplace_back("...");
  }
  throw InputError(file.at(0), fmt::format("the file has {}{}; choose one with --kernel: {}",
                                           counted(found.size(), "kernel"),
                                           wanted.empty() ? "" : fmt::format(" like '{}'", wanted),
                                           join(listed)));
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
