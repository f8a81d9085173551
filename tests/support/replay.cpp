#include "support/replay.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "cli/command_line.h"
#include "launch/option_values.h"
#include "replay/formats.h"
#include "replay/replay.h"
#include "report/text_report.h"

namespace inflight::test {

namespace {

launch::Request request_of(std::string_view flags) {
  launch::Request request;
  launch::apply_options(request, launch::split_words(flags));
  return request;
}

/// What the tests replay is where scripts/fuzz starts from.
void keep_as_seed(std::string_view text, std::string_view flags) {
  const char* const folder = std::getenv("INFLIGHT_SEEDS");
  if (folder == nullptr) return;
  const std::string seed = fmt::format("{}\n{}", flags, text);
  std::ofstream(fmt::format("{}/{:x}", folder, std::hash<std::string>()(seed))) << seed;
}

std::shared_ptr<const Input> input_of(std::string_view text, std::string_view flags) {
  keep_as_seed(text, flags);
  return replay::parse_input(std::make_shared<SourceFile>("input", std::string(text)));
}

}  // namespace

replay::Outcome bind_text(std::string_view text, std::string_view flags) {
  const launch::Request request = request_of(flags);
  return replay::bind(input_of(text, flags), request);
}

replay::Outcome check_text(std::string_view text, std::string_view flags) {
  replay::Outcome outcome = bind_text(text, flags);
  replay::add_check(outcome, request_of(flags).check);
  return outcome;
}

replay::Outcome run_text(std::string_view text, std::string_view flags) {
  replay::Outcome outcome = bind_text(text, flags);
  replay::add_check_and_timing(outcome, request_of(flags).check);
  return outcome;
}

std::string refusal(std::string_view text, std::string_view flags) {
  try {
    check_text(text, flags);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string report_of(const replay::Outcome& outcome) {
  return report::text_report(replay::as_set(outcome), report::Style(), {.every_finding = true});
}

std::vector<std::string> kinds_in(const replay::Outcome& outcome) {
  std::vector<std::string> kinds;
  kinds.reserve(outcome.result.findings.size());
  for (const check::Finding& finding : outcome.result.findings) kinds.push_back(finding.kind);
  return kinds;
}

Process inflight(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream err;
  const cli::ExitStatus status = cli::run(arguments, {out, err});
  return {static_cast<int>(status), out.str(), err.str()};
}

}  // namespace inflight::test
