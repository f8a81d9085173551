#include "frontend/mosaic/syntax.h"

#include <fmt/core.h>

#include <cctype>

#include "text/error.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

constexpr std::string_view kOpeners = "([{<";
constexpr std::string_view kClosers = ")]}>";
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_in(char c, std::string_view set) { return set.find(c) != kNowhere; }

}  // namespace

std::string_view Cursor::advance(std::size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  line_ += static_cast<unsigned>(std::ranges::count(taken, '\n'));
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r", taken.size()), rest_.size()));
  if (looking_at("//")) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  return taken;
}

std::string_view Cursor::peek_word() const {
  std::size_t end = is_in(peek(), "%#@!^") ? 1 : 0;
  while (
      end < rest_.size() && !rest_.substr(end).starts_with("->") &&
      (std::isalnum(static_cast<unsigned char>(rest_[end])) != 0 || is_in(rest_[end], "_.$-+"))) {
    ++end;
  }
  return rest_.substr(0, end);
}

bool Cursor::accept(std::string_view symbol) {
  if (!looking_at(symbol)) return false;
  advance(symbol.size());
  return true;
}

void Cursor::expect(std::string_view symbol) {
  if (!accept(symbol)) fail_expecting(fmt::format("'{}'", symbol));
}

void Cursor::skip_line_ends() {
  while (peek() == '\n') advance(1);
}

void Cursor::skip_line() {
  advance(rest_.find('\n'));
  skip_line_ends();
}

std::string_view Cursor::word() {
  if (peek_word().empty()) fail_expecting("a name");
  return advance(peek_word().size());
}

std::size_t Cursor::end_of_string(std::size_t quote) const {
  for (std::size_t i = quote + 1; i < rest_.size() && rest_[i] != '\n'; ++i) {
    if (rest_[i] == '"') return i + 1;
    if (rest_[i] == '\\') ++i;
  }
  throw TextError("a string is not closed");
}

std::size_t Cursor::end_of_group(std::size_t bracket) const {
  std::size_t depth = 0;
  for (std::size_t i = bracket; i < rest_.size(); ++i) {
    if (rest_[i] == '"') {
      i = end_of_string(i) - 1;
    } else if (is_in(rest_[i], kOpeners)) {
      ++depth;
    } else if (is_in(rest_[i], kClosers) && rest_.substr(i - 1, 2) != "->" && --depth == 0) {
      if (kClosers.find(rest_[i]) != kOpeners.find(rest_[bracket])) break;
      return i + 1;
    }
  }
  throw TextError(fmt::format("a '{}' is not closed", rest_[bracket]));
}

std::string_view Cursor::quoted() {
  if (peek() != '"') fail_expecting("a string");
  const std::string_view text = advance(end_of_string(0));
  return text.substr(1, text.size() - 2);
}

std::string_view Cursor::group() {
  if (!is_in(peek(), kOpeners)) fail_expecting("a bracket");
  const std::string_view text = advance(end_of_group(0));
  return text.substr(1, text.size() - 2);
}

std::string_view Cursor::term() {
  const std::size_t length = peek_word().size();
  return length > 0 && rest_.substr(length).starts_with('<') ? advance(end_of_group(length))
                                                             : word();
}

std::string_view Cursor::item() {
  std::size_t end = 0;
  while (end < rest_.size() && rest_[end] != ',') {
    if (rest_[end] == '"') {
      end = end_of_string(end);
    } else {
      end = is_in(rest_[end], kOpeners) ? end_of_group(end) : end + 1;
    }
  }
  const std::string_view text = advance(end);
  accept(",");
  skip_line_ends();
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

void Cursor::fail_expecting(std::string_view what) const {
  constexpr std::size_t kShown = 24;
  if (at_line_end()) {
    throw TextError(
        fmt::format("expected {} before the end of the {}", what, at_end() ? "text" : "line"));
  }
  const std::string_view found = rest_.substr(0, std::min(kShown, rest_.find_first_of("\r\n")));
  throw TextError(fmt::format("expected {} at '{}'", what, found));
}

std::vector<std::string_view> items_in(std::string_view list) {
  std::vector<std::string_view> items;
  Cursor cursor(list);
  cursor.skip_line_ends();
  while (!cursor.at_end()) items.push_back(cursor.item());
  return items;
}

std::string_view inside(std::string_view text) {
  const std::size_t bracket = text.find_first_of(kOpeners);
  return bracket == kNowhere ? std::string_view() : Cursor(text.substr(bracket)).group();
}

void read_dictionary(std::string_view entries, Attributes& attributes) {
  for (const std::string_view entry : items_in(entries)) {
    Cursor cursor(entry);
    const std::string_view name = cursor.peek() == '"' ? cursor.quoted() : cursor.word();
    attributes[name] = cursor.accept("=") ? cursor.item() : "true";
  }
}

std::int64_t integer_in(std::string_view attribute) {
  const std::string_view text = trim(attribute.substr(0, attribute.find(':')));
  if (is_one_of(text, {"true", "false"})) return text == "true" ? 1 : 0;
  const std::optional<std::int64_t> value = parse_integer(text);
  if (!value) throw TextError(fmt::format("expected an integer, not '{}'", attribute));
  return *value;
}

std::vector<std::int64_t> integers_in(std::string_view attribute) {
  if (attribute.find_first_of(kOpeners) == kNowhere) return {integer_in(attribute)};
  std::string_view list = inside(attribute);
  if (attribute.starts_with("array")) {
    list = contains(list, ":") ? list.substr(list.find(':') + 1) : std::string_view();
  }
  std::vector<std::int64_t> values;
  for (Cursor cursor(list); !cursor.at_end();) {
    if (cursor.accept("[") || cursor.accept("]") || cursor.accept(",")) continue;
    values.push_back(integer_in(cursor.word()));
  }
  return values;
}

}  // namespace inflight::mosaic
