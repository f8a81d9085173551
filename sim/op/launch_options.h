#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "op/input.h"

namespace inflight {

/// Throws InputError if `options` hold any but the flags in `used`, so that a front end never
/// ignores one silently. `subject` is what they were given for: "a trace".
void require_only(const LaunchOptions& options, std::initializer_list<std::string_view> used,
                  std::string_view subject);

/// For each parameter, the first that `--alias` makes one buffer with it, which may be itself.
std::vector<std::size_t> first_aliases(
    const LaunchOptions& options, std::size_t parameters,
    const std::function<std::size_t(const std::string&)>& index_of_key);

/// The index of the only name that `wanted` is, or else is the demangled form of, or else is part
/// of. Throws InputError.
std::size_t choose_kernel_name(const std::vector<std::string>& names, const std::string& wanted,
                               const SourceFile& file);

template <typename Kernel>
std::size_t choose_kernel(const std::vector<Kernel>& kernels, const std::string& wanted,
                          const SourceFile& file) {
  std::vector<std::string> names;
  for (const Kernel& kernel : kernels) {
    if (!wanted.empty() && kernel.name == wanted) return names.size();
    names.emplace_back(kernel.name);
  }
  return choose_kernel_name(names, wanted, file);
}

}  // namespace inflight
