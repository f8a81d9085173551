#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "check/result.h"
#include "launch/launch_set.h"

namespace inflight::cli {

enum class ExitStatus : std::uint8_t { clean = 0, hazard = 1, bad_input = 2, incomplete = 3 };

ExitStatus status_of(check::Verdict verdict);

/// Reports go to `out`; errors, logs and progress to `err`.
struct Console {
  std::ostream& out;
  std::ostream& err;
  bool colour = false;
  bool shows_progress = false;
};

struct Flag {
  std::string names;  ///< Separated by commas.
  std::string value;  ///< What follows the flag; empty if nothing does.
  std::string help;
  std::function<void(const std::string&)> take;
};

struct Usage {
  std::string name;
  std::string summary;
  std::string operand = "FILE";
  int least_operands = 1;
  int most_operands = 1;
  std::vector<Flag> flags = {};
};

/// One subcommand. Its flags write into it, and then it runs.
class Command {
 public:
  virtual ~Command() = default;
  virtual Usage usage() = 0;
  virtual ExitStatus run(const std::vector<std::string>& operands, const Console& console) = 0;
};

/// A flag whose `take` may throw TextError, to which it adds its name and value.
Flag checked_flag(std::string names, std::string value, std::string help,
                  std::function<void(const std::string&)> take);
/// A flag for each of the options of a replay.
std::vector<Flag> request_flags(launch::Request& request);
/// `--format`. `format` starts as the first choice.
Flag format_flag(std::string& format, const std::vector<std::string>& choices);

std::unique_ptr<Command> run_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> fix_command();
std::unique_ptr<Command> sweep_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> listing_command();
std::unique_ptr<Command> trace_command();
std::unique_ptr<Command> config_command();
std::unique_ptr<Command> examples_command();

/// The flags of a replay, with lists of values and `--all-kernels`.
std::vector<Flag> launch_flags(launch::LaunchSet& set);

}  // namespace inflight::cli
