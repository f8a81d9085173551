#include "text/scanner.h"

#include <fmt/core.h>

#include "text/error.h"
#include "text/strings.h"

namespace inflight {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

std::string_view Scanner::peek_name() const {
  if (at_digit()) return {};
  const auto* const end = std::ranges::find_if_not(rest_, [this](char c) {
    return is_word_character(c) || name_marks_.find(c) != std::string_view::npos;
  });
  return {rest_.begin(), end};
}

bool Scanner::accept(std::string_view symbol) {
  if (!looking_at(symbol)) return false;
  take(symbol.size());
  return true;
}

bool Scanner::accept_keyword(std::string_view keyword) {
  const std::string_view found = peek_name();
  if (found.size() != keyword.size() || lower_case(found) != keyword) return false;
  take(keyword.size());
  return true;
}

void Scanner::expect(std::string_view symbol) {
  if (!accept(symbol)) fail_expecting(fmt::format("'{}'", symbol));
}

void Scanner::expect_keyword(std::string_view keyword) {
  if (!accept_keyword(keyword)) fail_expecting(fmt::format("'{}'", keyword));
}

void Scanner::expect_end() const {
  if (!at_end()) fail_expecting("the end of the line");
}

std::string_view Scanner::name(std::string_view what) {
  const std::size_t length = peek_name().size();
  if (length == 0) fail_expecting(what);
  return take(length);
}

std::string_view Scanner::number() {
  if (!at_digit()) fail_expecting("a number");
  std::size_t length = 0;
  const auto skip_word = [&] {
    while (length < rest_.size() && is_word_character(rest_[length])) ++length;
  };
  skip_word();
  if (length + 1 < rest_.size() && rest_[length] == '.' && is_digit(rest_[length + 1])) {
    ++length;
    skip_word();
  }
  return take(length);
}

std::string Scanner::quoted() {
  if (!looking_at("\"")) fail_expecting("text in double quotes");
  std::string text;
  for (std::size_t i = 1; i < rest_.size(); ++i) {
    if (rest_[i] == '"') {
      take(i + 1);
      return text;
    }
    if (rest_[i] == '\\' && i + 1 < rest_.size()) ++i;
    text += rest_[i];
  }
  throw TextError("the closing double quote is missing");
}

std::string_view Scanner::take(std::size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  skip_blanks();
  return taken;
}

void Scanner::fail_expecting(std::string_view what) const {
  if (at_end()) throw TextError(fmt::format("expected {} at the end of the line", what));
  constexpr std::size_t kShown = 24;
  throw TextError(fmt::format("expected {} at '{}'", what, rest_.substr(0, kShown)));
}

void Scanner::skip_blanks() {
  while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t')) rest_.remove_prefix(1);
}

}  // namespace inflight
