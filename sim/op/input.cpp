#include "op/input.h"

#include <fmt/core.h>

#include "text/strings.h"

namespace inflight {

void fail_to_choose_kernel(const std::string& wanted, const std::vector<std::string>& names) {
  if (!wanted.empty()) {
    throw TextError(fmt::format("there is no kernel '{}'{}", wanted, suggestion(wanted, names)));
  }
  constexpr std::size_t kMaxListed = 8;
  std::vector<std::string> listed = names;
  if (listed.size() > kMaxListed) {
    listed.resize(kMaxListed);
    listed.emplace_back("...");
  }
  throw TextError(fmt::format("the file has {}; choose one with --kernel: {}",
                              counted(names.size(), "kernel"), join(listed)));
}

}  // namespace inflight
