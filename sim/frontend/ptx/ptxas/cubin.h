#pragma once

#include <map>
#include <string>
#include <string_view>

namespace inflight::ptx {

/// What ptxas gave a thread of one kernel.
struct Allocation {
  std::uint32_t registers = 0;
  std::uint32_t frame_bytes = 0;  ///< Of local memory.
};

/// By kernel. Throws TextError.
std::map<std::string, Allocation, std::less<>> read_cubin(std::string bytes);

}  // namespace inflight::ptx
