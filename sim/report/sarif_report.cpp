#include "report/formats.h"

#include <fmt/core.h>

#include <cctype>

#include "replay/kinds.h"
#include "report/caveats.h"
#include "report/json.h"
#include "report/style.h"
#include "text/strings.h"

namespace inflight::report {
namespace {

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool is_plain = std::isalnum(c) != 0 || contains("/-._~", std::string(1, char(c)));
    uri += is_plain ? std::string(1, char(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

/// In a SARIF message, brackets make a link and braces a placeholder.
Json message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    if (c == '{' || c == '}') escaped += c;
    escaped += c;
  }
  return {{"text", escaped}};
}

/// Code scanning wants a line, so what concerns the whole file goes on the first.
Json location(const Program& program, unsigned line) {
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri_of(program.source().name())}}},
            {"region", {{"startLine", std::max(line, 1U)}}}}}};
}

std::string with_origin(const Program& program, unsigned line, const std::string& text) {
  const std::string origin = line == 0 ? "" : program.origin(line);
  return origin.empty() ? text : fmt::format("{} ({})", text, origin);
}

Json result_json(const check::Finding& finding, const replay::SetOutcome& outcomes) {
  const Program& program = *outcomes.whole.program;
  std::vector<std::string> sentences = {with_origin(program, finding.line, finding.message)};
  Json related = Json::array();
  for (const check::Note& note : finding.notes) {
    sentences.push_back(with_line(note));
    if (note.line == 0) continue;
    Json place = location(program, note.line);
    place["id"] = related.size();
    place["message"] = message(with_origin(program, note.line, note.text));
    related.push_back(place);
  }
  if (!finding.witness.empty()) sentences.push_back(witness_text(finding));
  if (outcomes.launches.size() > 1 && !finding.launches.empty()) {
    sentences.push_back("with " + outcomes.name_of(finding.launches.front()));
  }
  // What could not be checked fails the exit status, so it must not pass for a warning here.
  return {{"ruleId", finding.kind},
          {"level", finding.severity == check::Severity::warning ? "warning" : "error"},
          {"message", message(join(sentences, "\n"))},
          {"locations", Json::array({location(program, finding.line)})},
          {"relatedLocations", related},
          {"occurrenceCount", finding.count},
          {"properties", {{"severity", name_of(finding.severity)}}}};
}

Json rules_json(const replay::Outcome& outcome) {
  Json rules = Json::array();
  for (const replay::Kind& kind : replay::kinds_on(*outcome.machine)) {
    if (std::ranges::count(outcome.result.findings, kind.name, &check::Finding::kind) == 0)
      continue;
    rules.push_back({{"id", kind.name}, {"shortDescription", message(kind.meaning)}});
  }
  return rules;
}

Json notifications_json(const replay::SetOutcome& outcomes) {
  Json notifications = Json::array();
  for (const check::Note& note : caveats(outcomes)) {
    notifications.push_back(
        {{"level", "note"},
         {"message", message(note.text)},
         {"locations", Json::array({location(*outcomes.whole.program, note.line)})}});
  }
  for (const std::string& sentence : unreached_text(outcomes.whole.result)) {
    notifications.push_back({{"level", "note"}, {"message", message(sentence)}});
  }
  return notifications;
}

}  // namespace

std::string sarif_report(const replay::SetOutcome& outcomes, const Presentation& presentation) {
  const replay::Outcome& whole = outcomes.whole;
  Json results = Json::array();
  for (const check::Finding& finding : whole.result.findings) {
    results.push_back(result_json(finding, outcomes));
  }
  const Json driver = {
      {"name", "inflight"}, {"version", presentation.version}, {"rules", rules_json(whole)}};
  const Json invocation = {{"executionSuccessful", true},
                           {"toolExecutionNotifications", notifications_json(outcomes)}};
  const Json run = {
      {"tool", {{"driver", driver}}},
      {"invocations", Json::array({invocation})},
      {"results", results},
      {"properties",
       {{"verdict", name_of(whole.result.verdict)}, {"config", whole.machine->name}}}};
  const Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}};
  return indented(log);
}

}  // namespace inflight::report
