#include "frontend/trace/wait_editor.h"

#include <fmt/core.h>

#include "frontend/trace/outline.h"
#include "text/numbers.h"
#include "text/scanner.h"
#include "text/strings.h"

namespace inflight::trace {
namespace {

/// An expression keeps its form, so that the wait still follows the parameters and the loops.
std::string moved(std::string_view count, std::int64_t shift) {
  if (const std::optional<std::int64_t> number = parse_integer(count)) {
    return std::to_string(std::max<std::int64_t>(*number + shift, 0));
  }
  const bool binds_loosely = count.find_first_of("<>=&|^") != std::string_view::npos ||
                             contains(count, "and") || contains(count, "or") ||
                             contains(count, "not");
  const std::string term = binds_loosely ? fmt::format("({})", count) : std::string(count);
  return shift >= 0 ? fmt::format("{} + {}", term, shift)
                    : fmt::format("max({} - {}, 0)", term, -shift);
}

class TraceEditor final : public WaitEditor {
 public:
  explicit TraceEditor(const SourceFile& source) : source_(source) {}

  /// `wait_asyncmark` may wait on several counters with its one count, so the strictest wins.
  std::optional<Rewrite> rewrite(unsigned line,
                                 std::span<const WaitChange> changes) const override {
    const std::string_view text = without_comment(source_.line(line));
    Scanner scanner(text);
    if (scanner.accept_keyword("wait")) {
      scanner.name();
      scanner.expect(",");
    } else if (!scanner.accept_keyword("wait_asyncmark")) {
      return std::nullopt;
    }
    const std::string_view count = scanner.rest();
    std::optional<std::int64_t> shift;
    bool drains = false;
    for (const WaitChange& change : changes) {
      if (!change.count) continue;
      shift = std::min(shift.value_or(INT64_MAX), std::int64_t{*change.count} - change.was);
      drains |= *change.count == 0;
    }
    const std::size_t end = column_of(line) + text.size();
    if (!shift) return Rewrite{column_of(line), end, ""};
    return Rewrite{end - count.size(), end, drains ? "0" : moved(count, *shift)};
  }

  std::optional<unsigned> line_for_wait(unsigned line, unsigned /*producer*/) const override {
    // What `also` adds belongs to the statement before it.
    for (; line > 1; --line) {
      Scanner scanner(without_comment(source_.line(line)));
      if (!scanner.at_end() && !scanner.accept_keyword("also")) break;
    }
    // A labelled statement stands for several lines, and a wait before one would miss the rest.
    if (without_comment(source_.line(line)).starts_with('@')) return std::nullopt;
    return line;
  }

  std::size_t column_of(unsigned line) const override {
    return source_.line(line).find_first_not_of(" \t");
  }

 private:
  const SourceFile& source_;
};

}  // namespace

std::unique_ptr<WaitEditor> make_wait_editor(const SourceFile& source) {
  return std::make_unique<TraceEditor>(source);
}

}  // namespace inflight::trace
