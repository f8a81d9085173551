#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/check.h"
#include "op/input.h"

namespace inflight::launch {

/// All that the user says about one replay, besides the input.
struct Request {
  std::string config;                  ///< A chip or a file; if empty, the input's own target.
  std::vector<std::string> overrides;  ///< "PATH=VALUE".
  LaunchOptions launch;
  check::Options check;
  /// Nothing in the timing is estimated.
  bool exact = false;
};

/// One way to change a request, under the name that it has on the command line.
struct RequestOption {
  std::string_view flag;
  std::string_view value;  ///< What follows the flag; empty if nothing does.
  std::string_view help;
  void (*apply)(Request&, std::string_view value);
};

/// An option as it was written.
struct Option {
  std::string flag;
  std::string value = {};

  bool operator==(const Option&) const = default;
};

std::span<const RequestOption> request_options();
/// Gives each flag among `words` the value after it. "@FILE" has the flag "@". Throws TextError.
std::vector<Option> pair_options(std::span<const std::string> words);
/// Throws InputError for an unknown flag or a value that does not suit it.
void apply_option(Request& request, std::string_view flag, std::string_view value);
/// The same for flags and values in turn, as in {"--grid", "4", "-D", "DEPTH=2"}.
void apply_options(Request& request, std::span<const std::string> words);

/// `launch` with some more options.
LaunchOptions with_options(LaunchOptions launch, std::span<const Option> options);

}  // namespace inflight::launch
