#include "report/style.h"

#include <fmt/color.h>

#include "text/strings.h"
#include "text/terminal.h"

namespace inflight::report {
namespace {

using Colour = fmt::terminal_color;

std::string painted(std::string_view text, Colour colour) {
  return fmt::format(fmt::emphasis::bold | fmt::fg(colour), "{}", text);
}

}  // namespace

std::string Style::bold(std::string_view text) const {
  return colour_ ? fmt::format(fmt::emphasis::bold, "{}", text) : std::string(text);
}

std::string Style::of(check::Severity severity) const {
  if (!colour_) return std::string(name_of(severity));
  return painted(name_of(severity),
                 severity == check::Severity::error ? Colour::red : Colour::yellow);
}

std::string Style::of(check::Verdict verdict) const {
  constexpr Colour kColours[] = {Colour::green, Colour::yellow, Colour::red, Colour::red};
  return colour_ ? painted(name_of(verdict), kColours[index_of(verdict)])
                 : std::string(name_of(verdict));
}

std::string printable(std::string_view text, std::size_t limit) {
  std::string line;
  for (const char c : without_controls(trim(text))) {
    const bool continues_character = (c & 0xc0) == 0x80;
    if (line.size() >= limit && !continues_character) return line + "...";
    if (c != ' ' || !line.ends_with(' ')) line += c;
  }
  return line;
}

std::string with_line(const check::Note& note) {
  return note.line == 0 ? note.text : fmt::format("line {}: {}", note.line, note.text);
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace inflight::report
