#include "report/text_report.h"

#include <fmt/core.h>

#include "report/advice_text.h"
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
  if (!finding.witness.empty())
    text += fmt::format("note: {}\n", printable(witness_text(finding), SIZE_MAX));
  return text;
}

/// Names a launch that has the finding, unless there is only the one.
std::string launch_note(const replay::SetOutcome& outcomes, const check::Finding& finding) {
  if (outcomes.launches.size() == 1 || finding.launches.empty()) return {};
  const std::size_t others = finding.launches.size() - 1;
  return fmt::format("note: with {}{}\n", printable(outcomes.name_of(finding.launches.front())),
                     others == 0 ? "" : fmt::format(", and {} more", others));
}

std::string tally(const check::Result& result) {
  std::string text;
  for (const check::Severity severity : {check::Severity::error, check::Severity::warning}) {
    const auto count = std::ranges::count(result.findings, severity, &check::Finding::severity);
    if (count > 0) text += ", " + counted(count, name_of(severity));
  }
  return text;
}

std::string verdict_line(const replay::Outcome& outcome, const Style& style) {
  const check::Result& result = outcome.result;
  const Launch& launch = outcome.program->launch();
  return fmt::format("{} on {}: {}{} for this launch ({} of {}, {})\n",
                     style.bold(printable(launch.kernel)), outcome.machine->name,
                     style.of(result.verdict), tally(result),
                     counted(launch.all_workgroups(), "workgroup"), counted(launch.waves, "wave"),
                     counted(result.instructions, "instruction"));
}

std::string cycles_text(const replay::LaunchSummary& launch) {
  if (!launch.cycles) return {};
  std::string text = counted(*launch.cycles, "cycle");
  if (!launch.loosened_cycles) return text;
  return fmt::format("{}, {} with the waits loosened", text, with_commas(*launch.loosened_cycles));
}

/// A line for each launch, and one for them all.
std::string verdict_lines(const replay::SetOutcome& outcomes, const Style& style) {
  std::string text;
  std::map<check::Verdict, std::size_t, std::greater<>> counts;
  for (const replay::LaunchSummary& launch : outcomes.launches) {
    ++counts[launch.verdict];
    text += fmt::format("{}: {}{}{}\n", printable(launch.kernel + " " + launch.options, SIZE_MAX),
                        style.of(launch.verdict), launch.cycles ? ", " + cycles_text(launch) : "",
                        launch.assumed.empty() ? "" : " (assuming " + launch.assumed + ")");
  }
  std::vector<std::string> shares;
  shares.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    shares.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  const replay::Outcome& whole = outcomes.whole;
  return text + fmt::format("\n{} on {}: {}{} for these {} launches ({})\n",
                            style.bold(whole.program->source().name()), whole.machine->name,
                            style.of(whole.result.verdict), tally(whole.result),
                            outcomes.launches.size(), join(shares));
}

std::string savings_line(const replay::SetOutcome& outcomes) {
  double before = 0;
  double after = 0;
  for (const replay::LaunchSummary& launch : outcomes.launches) {
    if (!launch.cycles || !launch.loosened_cycles) return {};
    before += static_cast<double>(*launch.cycles);
    after += static_cast<double>(*launch.loosened_cycles);
  }
  const auto cycles = [](double count) { return with_commas(static_cast<Cycle>(count)); };
  return fmt::format(
      "With its waits loosened as 'inflight fix --relax' would, it takes {} cycles: {} {} "
      "({:.1f}%)\n",
      cycles(after), cycles(std::abs(before - after)), after <= before ? "fewer" : "more",
      100 * std::abs(before - after) / std::max(before, 1.0));
}

}  // namespace

std::string findings_text(const replay::SetOutcome& outcomes, const Style& style) {
  const std::vector<check::Finding>& findings = outcomes.whole.result.findings;
  std::string text;
  for (std::size_t i = 0; i < std::min(findings.size(), kMaxFindings); ++i) {
    text += finding_text(*outcomes.whole.program, findings[i], style);
    text += launch_note(outcomes, findings[i]);
  }
  if (findings.size() > kMaxFindings) {
    text += fmt::format("... and {}, which --format json lists\n",
                        counted(findings.size() - kMaxFindings, "more finding"));
  }
  return text.empty() ? text : text + '\n';
}

std::string caveats_text(const replay::SetOutcome& outcomes) {
  std::string text;
  std::size_t about_lines = 0;
  for (const check::Note& note : caveats(outcomes)) {
    if (note.line != 0 && ++about_lines > kMaxCaveats) continue;
    text += fmt::format("note: {}\n", printable(with_line(note), kMaxMessage));
  }
  if (about_lines > kMaxCaveats) {
    text += fmt::format("note: --format json lists {}\n",
                        counted(about_lines - kMaxCaveats, "more assumption"));
  }
  for (const std::string& sentence : unreached_text(outcomes.whole.result)) {
    text += "note: " + sentence + '\n';
  }
  return text;
}

std::string text_report(const replay::SetOutcome& outcomes, const Style& style, bool every_wait) {
  const replay::Outcome& whole = outcomes.whole;
  std::string text = findings_text(outcomes, style);
  if (outcomes.launches.size() > 1) {
    text += verdict_lines(outcomes, style);
  } else {
    text += verdict_line(whole, style);
    if (whole.profile) text += profile_text(whole, *whole.profile) + '\n';
  }
  return text + advice_text(whole, every_wait) + savings_line(outcomes) + caveats_text(outcomes);
}

std::string text_report(const replay::Outcome& outcome, const Style& style) {
  return text_report(replay::as_set(outcome), style);
}

}  // namespace inflight::report
