#include "frontend/ptx/parse/declarations.h"

#include <fmt/core.h>

#include <bit>

#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

constexpr std::uint64_t kLargestVariable = std::uint64_t{1} << 36;

void apply_specifier(Lexer& lexer, std::string_view word, Variable& variable,
                     std::uint64_t& elements) {
  if (word == "align") {
    const std::uint64_t alignment = read_count(lexer, 1 << 20);
    if (!std::has_single_bit(alignment)) lexer.fail("an alignment must be a power of two");
    if (!variable.is_marked_pointer) variable.alignment = alignment;
  } else if (word == "attribute") {
    lexer.skip_past(")");
  } else if (const unsigned bytes = type_bytes(word)) {
    variable.size = bytes;
    variable.is_float = word.starts_with('f');
    variable.is_predicate = word == "pred";
  } else if (is_one_of(word, {"v2", "v4", "v8"})) {
    elements = static_cast<std::uint64_t>(word[1] - '0');
  }
  if (word == "ptr") variable.is_marked_pointer = true;
  if (word == "shared") variable.space = Space::shared;
  if (word == "local") variable.space = Space::local;
  if (word == "param") variable.space = Space::param;
}

}  // namespace

std::uint64_t read_count(Lexer& lexer, std::uint64_t limit) {
  const std::optional<std::int64_t> count = parse_integer(lexer.peek());
  if (!count || static_cast<std::uint64_t>(*count) > limit) {
    lexer.fail_expecting(fmt::format("a number up to {}", limit));
  }
  lexer.take();
  return static_cast<std::uint64_t>(*count);
}

Variable read_specifiers(Lexer& lexer) {
  Variable variable;
  std::uint64_t elements = 1;
  while (lexer.peek().starts_with('.')) {
    for (const std::string_view word : split(lexer.take(), '.')) {
      apply_specifier(lexer, word, variable, elements);
    }
  }
  if (variable.size == 0) lexer.fail_expecting("a type");
  variable.size *= elements;
  variable.alignment = std::max(variable.alignment, variable.size);
  return variable;
}

Variable read_declarator(Lexer& lexer, Variable variable) {
  variable.name = lexer.word("a name");
  while (lexer.accept("[")) {
    variable.is_array = true;
    if (lexer.peek() == "]") {
      variable.is_unsized = true;
    } else {
      variable.size *=
          read_count(lexer, kLargestVariable / std::max<std::uint64_t>(variable.size, 1));
    }
    lexer.expect("]");
  }
  return variable;
}

void read_variables(Lexer& lexer, std::vector<Variable>& variables) {
  const Variable common = read_specifiers(lexer);
  do {
    variables.push_back(read_declarator(lexer, common));
  } while (lexer.accept(","));
  lexer.accept("=") ? lexer.skip_past(";") : lexer.expect(";");
}

void read_file_directive(Lexer& lexer, Module& module, unsigned line) {
  const auto number = static_cast<std::int64_t>(read_count(lexer, INT32_MAX));
  std::string_view name = lexer.take();
  if (consume_prefix(name, "\"") && consume_suffix(name, "\"")) module.files[number] = name;
  lexer.skip_line(line);
}

bool read_nounroll(Lexer& lexer) {
  const bool is_nounroll = lexer.peek() == "\"nounroll\"";
  lexer.skip_past(";");
  return is_nounroll;
}

}  // namespace inflight::ptx
