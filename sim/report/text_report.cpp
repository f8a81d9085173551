#include "report/text_report.h"

#include <fmt/core.h>

#include "report/caveats.h"
#include "report/profile_text.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::report {
namespace {

constexpr std::size_t kMaxFindings = 10;
constexpr std::size_t kMaxCaveats = 8;
constexpr std::size_t kMaxMessage = 1000;

std::string diagnostic(const Program& program, unsigned line, std::string_view level,
                       std::string_view message, const Style& style) {
  const std::string& file = program.source().name();
  const std::string origin = line == 0 ? "" : program.origin(line);
  return fmt::format(
      "{} {}: {}{}\n", style.bold(line == 0 ? file + ":" : fmt::format("{}:{}:", file, line)),
      level, printable(message, kMaxMessage), origin.empty() ? "" : " (" + printable(origin) + ")");
}

std::string finding_text(const Program& program, const check::Finding& finding,
                         const Style& style) {
  const std::string times =
      finding.count > 1 ? fmt::format(", {} times", with_commas(finding.count)) : "";
  std::string text =
      diagnostic(program, finding.line, style.of(finding.severity),
                 fmt::format("{} [{}{}]", finding.message, finding.kind, times), style);
  if (finding.line != 0) {
    text +=
        fmt::format("{:>5} |   {}\n", finding.line, printable(program.source().line(finding.line)));
  }
  for (const check::Note& note : finding.notes) {
    text += diagnostic(program, note.line, "note", note.text, style);
  }
  return text;
}

std::string findings_text(const replay::Outcome& outcome, const Style& style) {
  const std::vector<check::Finding>& findings = outcome.result.findings;
  std::string text;
  for (std::size_t i = 0; i < std::min(findings.size(), kMaxFindings); ++i) {
    text += finding_text(*outcome.program, findings[i], style);
  }
  if (findings.size() > kMaxFindings) {
    text += fmt::format("... and {}, which --format json lists\n",
                        counted(findings.size() - kMaxFindings, "more finding"));
  }
  return text.empty() ? text : text + '\n';
}

std::string verdict_line(const replay::Outcome& outcome, const Style& style) {
  const check::Result& result = outcome.result;
  const Launch& launch = outcome.program->launch();
  std::string tally;
  for (const check::Severity severity : {check::Severity::error, check::Severity::warning}) {
    const auto count = std::ranges::count(result.findings, severity, &check::Finding::severity);
    if (count > 0) tally += ", " + counted(count, name_of(severity));
  }
  return fmt::format("{} on {}: {}{} for this launch ({} of {}, {})\n",
                     style.bold(printable(launch.kernel)), outcome.machine->name,
                     style.of(result.verdict), tally, counted(launch.all_workgroups(), "workgroup"),
                     counted(launch.waves, "wave"), counted(result.instructions, "instruction"));
}

std::string caveats_text(const replay::Outcome& outcome) {
  std::string text;
  std::size_t about_lines = 0;
  for (const check::Note& note : caveats(outcome)) {
    if (note.line != 0 && ++about_lines > kMaxCaveats) continue;
    text += fmt::format("note: {}{}\n", note.line == 0 ? "" : fmt::format("line {}: ", note.line),
                        printable(note.text, kMaxMessage));
  }
  if (about_lines > kMaxCaveats) {
    text += fmt::format("note: --format json lists {}\n",
                        counted(about_lines - kMaxCaveats, "more assumption"));
  }
  return text;
}

}  // namespace

std::string text_report(const replay::Outcome& outcome, const Style& style) {
  std::string text = findings_text(outcome, style) + verdict_line(outcome, style);
  if (outcome.profile) text += profile_text(outcome, *outcome.profile) + '\n';
  return text + caveats_text(outcome);
}

}  // namespace inflight::report
