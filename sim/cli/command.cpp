#include "cli/command.h"

#include <fmt/core.h>

#include "text/strings.h"

namespace inflight::cli {

ExitStatus status_of(check::Verdict verdict) {
  if (verdict == check::Verdict::clean) return ExitStatus::clean;
  return verdict == check::Verdict::incomplete ? ExitStatus::incomplete : ExitStatus::hazard;
}

std::vector<Flag> request_flags(replay::Request& request) {
  std::vector<Flag> flags;
  for (const replay::RequestOption& option : replay::request_options()) {
    flags.push_back({std::string(option.flag), std::string(option.value), std::string(option.help),
                     [&request, &option](const std::string& value) {
                       replay::apply_option(request, option.flag, value);
                     }});
  }
  return flags;
}

Flag format_flag(std::string& format, const std::vector<std::string>& choices) {
  format = choices.front();
  return {"--format", join(choices, "|"), "The form of the report",
          [&format, choices](const std::string& value) {
            format = lower_case(value);
            if (std::ranges::find(choices, format) != choices.end()) return;
            throw InputError(fmt::format("--format {}: expected {}", value, join(choices, " or ")));
          }};
}

}  // namespace inflight::cli
