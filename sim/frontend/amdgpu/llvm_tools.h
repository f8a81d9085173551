#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/error.h"

namespace inflight::amdgpu {

struct ToolOutput {
  bool succeeded = false;
  std::string out;
  std::string err;
};

/// Runs an installed LLVM tool, such as "llvm-mc", with no shell and with limits on its time,
/// memory and output. Throws InputError at `where` if there is no such tool.
ToolOutput run_llvm_tool(const std::string& name, const std::vector<std::string>& arguments,
                         std::string_view input, const Location& where);

}  // namespace inflight::amdgpu
