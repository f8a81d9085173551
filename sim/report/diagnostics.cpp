#include "report/diagnostics.h"

#include <fmt/format.h>

#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::report {

namespace {

constexpr std::size_t kLongestMessage = 1000;
constexpr std::size_t kMostCallers = 3;

std::string place_in_input(const Program& program, unsigned line) {
  return printable(program.source().name(), SIZE_MAX) +
         (line == 0 ? "" : ":" + std::to_string(line));
}

Diagnostic diagnostic_at(unsigned line, std::optional<check::Severity> severity,
                         std::string_view message, const cause::Sources& sources) {
  const Program& program = sources.program();
  const std::string text = printable(message, line == 0 ? SIZE_MAX : kLongestMessage);
  if (line == 0) return {0, severity ? place_in_input(program, 0) : "", severity, text};
  if (sources.of(line).empty()) {
    const std::string origin = short_origin(sources, line);
    return {line, place_in_input(program, line), severity,
            origin.empty() ? text : text + " (" + origin + ")"};
  }
  const std::string compiled = place_in_input(program, line);
  return {line, printable(sources.of(line).front().place(), SIZE_MAX), severity,
          severity ? text : text + "; " + compiled.substr(compiled.rfind('/') + 1)};
}

std::vector<Diagnostic> with_notes(unsigned line, check::Severity severity,
                                   const std::string& message,
                                   const std::vector<check::Note>& notes,
                                   const cause::Sources& sources) {
  std::vector<Diagnostic> all = {diagnostic_at(line, severity, message, sources)};
  const std::vector<cause::SourceLine>& frames = sources.of(line);
  if (!frames.empty() && !frames.front().text.empty()) {
    all.front().quote =
        fmt::format("{:>5} |   {}", frames.front().line, printable(frames.front().text));
  } else if (line != 0) {
    all.front().quote =
        fmt::format("{:>5} |   {}", line, printable(sources.program().source().line(line)));
  }
  for (std::size_t i = 1; i < std::min(frames.size(), kMostCallers + 1); ++i)
    all.push_back(
        {line, printable(frames[i].place(), SIZE_MAX), std::nullopt,
         "called from here" + (frames[i].text.empty() ? "" : ": " + printable(frames[i].text))});
  for (const check::Note& note : notes)
    all.push_back(diagnostic_at(note.line, std::nullopt, note.text, sources));
  return all;
}

std::string tag(const check::Finding& finding) {
  return fmt::format(
      " [{}{}]", finding.kind,
      finding.count > 1 ? fmt::format(", {} times", with_commas(finding.count)) : "");
}

}  // namespace

std::vector<Diagnostic> diagnostics_of(const cause::Account& account,
                                       const cause::Sources& sources) {
  return with_notes(account.cause.line(), account.severity,
                    fmt::format("{} [{}{}]", account.message, account.kind,
                                account.cause.is_known ? ", known" : ""),
                    account.notes, sources);
}

std::vector<Diagnostic> diagnostics_of(const check::Finding& finding,
                                       const replay::SetOutcome& outcomes,
                                       const cause::Sources& sources) {
  std::vector<check::Note> notes = finding.notes;
  std::ranges::move(cause::ways_to_see(finding, outcomes), std::back_inserter(notes));
  return with_notes(finding.line, finding.severity, finding.message + tag(finding), notes, sources);
}

std::string text_of(const Diagnostic& diagnostic, const Style& style) {
  return fmt::format("{}{}: {}\n{}",
                     diagnostic.place.empty() ? "" : style.bold(diagnostic.place + ":") + " ",
                     diagnostic.severity ? style.of(*diagnostic.severity) : "note", diagnostic.text,
                     diagnostic.quote.empty() ? "" : diagnostic.quote + '\n');
}

std::string short_origin(const cause::Sources& sources, unsigned line) {
  const std::string origin =
      sources.of(line).empty() ? sources.program().origin(line) : sources.of(line).front().place();
  // In a disassembly it is a function and an offset, and a mangled name would fill the line.
  constexpr std::size_t kLongestName = 24;
  const std::string& kernel = sources.program().launch().kernel;
  const bool drops_name = kernel.size() > kLongestName && origin.starts_with(kernel + "+");
  return printable(origin.substr(drops_name ? kernel.size() : origin.rfind('/') + 1));
}

}  // namespace inflight::report
