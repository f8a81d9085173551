#pragma once

#include <string_view>

namespace inflight {

/// A file that the build compiled into the program; see sim/embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

}  // namespace inflight
