#include "sweep/placeholders.h"

#include <fmt/core.h>

#include "text/error.h"
#include "text/expression.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::sweep {
namespace {

std::optional<std::int64_t> whole_number(std::string_view text) {
  if (const auto integer = parse_integer(trim(text))) return integer;
  return parse_size(text);
}

}  // namespace

std::string Placeholders::fill(std::string_view pattern) {
  std::string text;
  while (!pattern.empty()) {
    if (pattern.starts_with("{{") || pattern.starts_with("}}")) {
      pattern.remove_prefix(1);
    } else if (consume_prefix(pattern, "{")) {
      const std::size_t end = pattern.find('}');
      if (end == std::string_view::npos) throw TextError("'{' is not closed; '{{' is a brace");
      text += evaluate(trim(pattern.substr(0, end)));
      pattern.remove_prefix(end + 1);
      continue;
    }
    text += pattern.front();
    pattern.remove_prefix(1);
  }
  return text;
}

const std::string& Placeholders::value_of(std::string_view name) {
  const auto found = values_.find(name);
  if (found != values_.end()) {
    used_.insert(found->first);
    return found->second;
  }
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (const auto& entry : values_) names.push_back(entry.first);
  throw TextError(fmt::format("nothing named '{}' is varied{}", name, suggestion(name, names)));
}

std::string Placeholders::evaluate(std::string_view text) {
  if (values_.contains(text)) return value_of(text);
  Scanner scanner(text, ".");
  const Expression expression = Expression::parse(scanner, [&](std::string_view name) {
    const std::string& value = value_of(name);
    if (const auto number = whole_number(value)) return *number;
    throw TextError(fmt::format("{} is '{}', which is not an integer", name, value));
  });
  scanner.expect_end();
  return std::to_string(expression.evaluate());
}

}  // namespace inflight::sweep
