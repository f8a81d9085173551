#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Other programs: LLVM's, Slurm's, and the user's compiler.
namespace inflight::process {

/// A program that passes one of these dies.
struct ToolLimits {
  unsigned cpu_seconds = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t output_bytes = 0;
};

struct ToolCall {
  std::vector<std::string> words;  ///< The program, then its arguments. No shell reads them.
  std::string folder = {};         ///< Where it runs, if not here.
  std::string_view input = {};
  std::optional<ToolLimits> limits = std::nullopt;
};

struct ToolOutput {
  int signal = 0;  ///< That of which it died, or 0.
  int status = 0;
  std::string out;
  std::string err;

  bool succeeded() const { return signal == 0 && status == 0; }
};

bool is_on_path(const std::string& program);

/// Throws std::runtime_error if the program cannot start. If this process is told to end, the
/// program and all that it started end first.
ToolOutput run_tool(const ToolCall& call);
/// What the program printed. Throws std::runtime_error, with the gist of that, if it fails.
std::string output_of(const ToolCall& call);

}  // namespace inflight::process
