#include "report/formats.h"

#include <fmt/core.h>

#include <cctype>

#include "cause/account.h"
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

/// In the user's source, if that was found. Code scanning wants a line, so what concerns the whole
/// file goes on the first.
Json location(const cause::Sources& sources, unsigned line) {
  const std::vector<cause::SourceLine>& frames = sources.of(line);
  const bool is_in_source = !frames.empty() && !frames.front().text.empty();
  return {
      {"physicalLocation",
       {{"artifactLocation",
         {{"uri", uri_of(is_in_source ? frames.front().path : sources.program().source().name())}}},
        {"region", {{"startLine", is_in_source ? frames.front().line : std::max(line, 1U)}}}}}};
}

std::string with_origin(const Program& program, unsigned line, const std::string& text) {
  const std::string origin = line == 0 ? "" : program.origin(line);
  return origin.empty() ? text : fmt::format("{} ({})", text, origin);
}

Json result_json(const cause::Account& account, const check::Result& result,
                 const cause::Sources& sources) {
  const Program& program = sources.program();
  const cause::Cause& cause = account.cause;
  std::vector<std::string> sentences = {with_origin(program, cause.line(), account.message)};
  Json related = Json::array();
  for (const check::Note& note : account.notes) {
    sentences.push_back(with_line(note));
    if (note.line == 0) continue;
    Json place = location(sources, note.line);
    place["id"] = related.size();
    place["message"] = message(with_origin(program, note.line, note.text));
    related.push_back(place);
  }
  std::uint64_t occurrences = 0;
  for (const std::size_t i : cause.findings) occurrences += result.findings[i].count;
  // What could not be checked fails the exit status, so it must not pass for a warning here.
  Json json = {{"ruleId", account.kind},
               {"level", account.severity == check::Severity::warning ? "warning" : "error"},
               {"message", message(join(sentences, "\n"))},
               {"locations", Json::array({location(sources, cause.line())})},
               {"relatedLocations", related},
               {"occurrenceCount", occurrences},
               {"properties",
                {{"severity", name_of(account.severity)},
                 {"edit", name_of(cause.edit)},
                 {"findings", cause.findings.size()}}}};
  if (cause.is_known) json["suppressions"] = Json::array({Json{{"kind", "external"}}});
  return json;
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

Json notifications_json(const replay::SetOutcome& outcomes, const cause::Sources& sources) {
  Json notifications = Json::array();
  for (const check::Note& note : caveats(outcomes)) {
    notifications.push_back({{"level", "note"},
                             {"message", message(note.text)},
                             {"locations", Json::array({location(sources, note.line)})}});
  }
  for (const std::string& sentence : unreached_text(outcomes.whole.result)) {
    notifications.push_back({{"level", "note"}, {"message", message(sentence)}});
  }
  return notifications;
}

}  // namespace

std::string sarif_report(const replay::SetOutcome& outcomes, const Presentation& presentation) {
  const replay::Outcome& whole = outcomes.whole;
  const cause::Sources sources(*whole.program);
  const Json results = array_of(
      cause::accounts_of(outcomes, sources),
      [&](const cause::Account& account) { return result_json(account, whole.result, sources); });
  const Json driver = {
      {"name", "inflight"}, {"version", presentation.version}, {"rules", rules_json(whole)}};
  const Json invocation = {{"executionSuccessful", true},
                           {"toolExecutionNotifications", notifications_json(outcomes, sources)}};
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
