#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

/// Replays a file as the `inflight` program does. Later releases add to this header, and change
/// nothing in it.
namespace inflight {
inline namespace v1 {

/// Bad input or options. The message names the file, the line and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Report {
  enum class Verdict : std::uint8_t { clean, incomplete, hazard, deadlock };

  struct Finding {
    std::string severity;  ///< "error", "incomplete" or "warning".
    std::string kind;
    std::vector<unsigned> lines;  ///< Consumer, producer, then the wait.
    std::string message;
  };

  Verdict verdict = Verdict::incomplete;
  std::vector<Finding> findings;
  std::uint64_t instructions = 0;
  /// Only from `run_file`, and only if every wave ran to its end.
  std::optional<std::uint64_t> cycles;
  /// Cycles by cause, summed over waves.
  std::map<std::string, std::uint64_t> stalls;
  /// The whole report, as the program prints it.
  std::string text;
  std::string json;
};

/// `options` choose the chip and one launch as on the command line: {"--arg", "5=4096"}.
Report check_file(const std::string& path, const std::vector<std::string>& options = {});
/// Adds the cycles. SystemC elaborates only once in a process, so the model runs in a forked child;
/// call this before the calling program elaborates a model of its own.
Report run_file(const std::string& path, const std::vector<std::string>& options = {});

}  // namespace v1
}  // namespace inflight
