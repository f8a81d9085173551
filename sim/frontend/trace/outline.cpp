#include "frontend/trace/outline.h"

#include <fmt/core.h>

#include "text/numbers.h"
#include "text/scanner.h"
#include "text/strings.h"

namespace inflight::trace {

std::string_view without_comment(std::string_view line) {
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && !quoted) return trim(line.substr(0, i));
    if (line[i] == '"') quoted = !quoted;
    if (line[i] == '\\' && quoted) ++i;
  }
  return trim(line);
}

Outline::Outline(const SourceFile& source) : source_(source) {
  for (unsigned number = 1; number <= source.line_count(); ++number) {
    const std::string_view line = source.line(number);
    const std::string_view text = without_comment(line);
    if (text.empty()) continue;
    try {
      if (lines_.size() == kMaxStatements) {
        throw TextError("more than the limit of " + with_commas(kMaxStatements) + " statements");
      }
      lines_.push_back({number, depth_of({line.data(), text.data()}), text});
      read_header(text);
    } catch (const TextError& error) {
      throw InputError(source.at(number), error.what());
    }
  }
  if (lines_.empty()) throw InputError({source.name()}, "the trace has no statements");
  if (lines_.back().text.ends_with(':')) {
    throw InputError(source.at(lines_.back().number), "expected an indented block after this");
  }
}

std::size_t Outline::depth_of(std::string_view indent) {
  if (lines_.empty()) {
    indents_ = {indent};
  } else if (lines_.back().text.ends_with(':')) {
    if (indent == indents_.back() || !indent.starts_with(indents_.back())) {
      throw TextError(
          fmt::format("expected a block indented further than line {}, with the same "
                      "kind of blanks",
                      lines_.back().number));
    }
    if (indents_.size() > kMaxDepth) {
      throw TextError(fmt::format("blocks nest deeper than the limit of {}", kMaxDepth));
    }
    indents_.push_back(indent);
  } else {
    const auto open = std::ranges::find(indents_, indent);
    if (open == indents_.end()) {
      throw TextError(
          "the indentation matches no open block; is a colon missing above, or are tabs and "
          "spaces mixed?");
    }
    indents_.erase(open + 1, indents_.end());
  }
  return indents_.size() - 1;
}

void Outline::read_header(std::string_view text) {
  Scanner scanner(text);
  if (scanner.accept_keyword("version")) {
    const std::string_view version = scanner.number();
    if (parse_integer(version) != kFormatVersion) {
      throw TextError(fmt::format("this is a version {} trace, and this inflight reads version {}",
                                  version, kFormatVersion));
    }
    scanner.expect_end();
  } else if (scanner.accept_keyword("chip")) {
    if (!chip_.empty()) throw TextError("the chip is named twice");
    if (scanner.at_end()) scanner.fail_expecting("the name of a chip");
    chip_ = lower_case(scanner.rest());
  } else if (scanner.accept_keyword("param")) {
    const std::string_view name = scanner.name();
    scanner.expect("=");
    parameters_.emplace_back(name, scanner.rest());
  }
}

}  // namespace inflight::trace
