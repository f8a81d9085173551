#include "report/text_report.h"

#include <fmt/core.h>

#include "report/advice_text.h"
#include "report/caveats.h"
#include "report/diagnostics.h"
#include "report/profile_text.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::report {
namespace {

constexpr std::size_t kMaxListedCauses = 10;
/// Of more than this many, only so many have their notes, so that they fit a screen.
constexpr std::size_t kMaxWholeCauses = 4;
constexpr std::size_t kMaxCaveats = 8;
constexpr std::size_t kMaxMessage = 1000;

std::string joined(const std::vector<Diagnostic>& diagnostics, const Style& style) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += text_of(diagnostic, style);
  return text;
}

std::string brief(const cause::Account& account, const cause::Sources& sources,
                  const Style& style) {
  Diagnostic diagnostic = diagnostics_of(account, sources).front();
  diagnostic.quote.clear();
  const cause::Cause& cause = account.cause;
  diagnostic.text +=
      fmt::format(" ({}{})", counted(cause.findings.size(), "finding"),
                  cause.margin ? fmt::format(", margin {} cycles", *cause.margin) : "");
  return text_of(diagnostic, style);
}

std::string findings_text(const replay::SetOutcome& outcomes, const Style& style) {
  const cause::Sources sources(*outcomes.whole.program);
  std::string text;
  for (const check::Finding& finding : outcomes.whole.result.findings)
    text += joined(diagnostics_of(finding, outcomes, sources), style);
  return text.empty() ? text : text + '\n';
}

/// ", 1 error (27 findings), 2 known causes".
std::string tally(const replay::Outcome& outcome) {
  const std::vector<check::Finding>& findings = outcome.result.findings;
  const std::vector<cause::Cause> causes =
      cause::causes_of(findings, cause::Sources(*outcome.program));
  const auto count = [&](check::Severity severity, bool is_known, std::string_view noun) {
    std::size_t alike = 0;
    std::size_t behind = 0;
    for (const cause::Cause& cause : causes) {
      if (findings[cause.findings.front()].severity != severity || cause.is_known != is_known)
        continue;
      ++alike;
      behind += cause.findings.size();
    }
    if (alike == 0) return std::string();
    return ", " + counted(alike, noun) +
           (behind > alike ? " (" + counted(behind, "finding") + ")" : "");
  };
  return count(check::Severity::error, false, "error") +
         count(check::Severity::error, true, "known cause") +
         count(check::Severity::warning, false, "warning");
}

std::string verdict_line(const replay::Outcome& outcome, const Style& style) {
  const check::Result& result = outcome.result;
  const Launch& launch = outcome.program->launch();
  return fmt::format("{} on {}: {}{} for this launch ({} of {}, {})\n",
                     style.bold(printable(launch.kernel)), outcome.machine->name,
                     style.of(result.verdict), tally(outcome),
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
                            style.bold(printable(whole.program->source().name(), SIZE_MAX)),
                            whole.machine->name, style.of(whole.result.verdict), tally(whole),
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

std::string causes_text(const replay::SetOutcome& outcomes, const Style& style) {
  const cause::Sources sources(*outcomes.whole.program);
  std::vector<cause::Account> accounts = cause::accounts_of(outcomes, sources);
  std::erase_if(accounts, [](const cause::Account& account) { return account.cause.is_known; });
  std::string text;
  for (std::size_t i = 0; i < std::min(accounts.size(), kMaxListedCauses); ++i)
    text += i < kMaxWholeCauses ? joined(diagnostics_of(accounts[i], sources), style)
                                : brief(accounts[i], sources, style);
  if (accounts.size() > kMaxListedCauses)
    text += fmt::format("... and {}\n", counted(accounts.size() - kMaxListedCauses, "more cause"));
  if (accounts.size() > kMaxWholeCauses)
    text += "note: --html and --format json have every cause in full\n";
  return text.empty() ? text : text + '\n';
}

std::string verdict_text(const replay::SetOutcome& outcomes, const Style& style) {
  return outcomes.launches.size() > 1 ? verdict_lines(outcomes, style)
                                      : verdict_line(outcomes.whole, style);
}

std::string figures_text(const replay::SetOutcome& outcomes, bool every_wait) {
  const replay::Outcome& whole = outcomes.whole;
  const bool has_profile = outcomes.launches.size() == 1 && whole.profile;
  return (has_profile ? profile_text(whole, *whole.profile) + '\n' : "") +
         advice_text(whole, every_wait) + savings_line(outcomes);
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

std::string text_report(const replay::SetOutcome& outcomes, const Style& style, Detail detail) {
  return (detail.every_finding ? findings_text(outcomes, style) : causes_text(outcomes, style)) +
         verdict_text(outcomes, style) + figures_text(outcomes, detail.every_wait) +
         caveats_text(outcomes);
}

std::string text_report(const replay::Outcome& outcome, const Style& style) {
  return text_report(replay::as_set(outcome), style);
}

}  // namespace inflight::report
