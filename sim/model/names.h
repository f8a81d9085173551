#pragma once

#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <string>

namespace inflight::model {

/// Its parts, joined, as a name that SystemC and VCD files accept. Configs name their own rows.
template <typename... Parts>
std::string object_name(const Parts&... parts) {
  std::string name = ((fmt::to_string(parts) + '_') + ...);
  name.pop_back();
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

}  // namespace inflight::model
