#include "frontend/trace/reader.h"

#include <fmt/core.h>

#include "frontend/trace/wave.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::trace {

Expression Reader::expression() {
  return Expression::parse(*this, [this](std::string_view name) { return names.number(name); });
}

std::int64_t Reader::constant() {
  const Expression parsed = expression();
  if (!parsed.is_constant()) {
    throw TextError("this must be a constant, so it cannot depend on a wave or a loop");
  }
  return parsed.evaluate();
}

Expression Reader::subscript(std::string_view array, std::uint64_t count) {
  if (!accept("[")) {
    if (count == 1) return Expression(0);
    fail_expecting(fmt::format("an index into '{}'", array));
  }
  Expression index = expression();
  expect("]");
  return index;
}

std::string Reader::keyword(std::string_view what) { return lower_case(name(what)); }

Expression::Variable Reader::new_variable() {
  const auto variable = Expression::Variable{script.variables++};
  names.define(name(), variable);
  return variable;
}

bool Reader::at_register() const {
  const std::string_view word = peek_name();
  if (word.empty() || !contains("vsVS", word.substr(0, 1)) || names.is_defined(word)) return false;
  return word.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

bool Reader::accept_comma_before_register() {
  const Scanner before = *this;
  if (accept(",") && at_register()) return true;
  Scanner::operator=(before);
  return false;
}

RegisterSpan Reader::register_span() {
  if (!at_register()) fail_expecting("a register, such as v0, s4 or v[0:3],");
  const std::string word = keyword("a register");
  RegisterSpan span{.vector = word[0] == 'v'};
  if (word.size() > 1) {
    span.first = span.last = Expression(parse_integer(word.substr(1)).value_or(-1));
  } else {
    expect("[");
    span.first = expression();
    span.last = accept(":") ? expression() : span.first;
    expect("]");
  }
  span.is_constant = span.first.is_constant() && span.last.is_constant();
  std::uint32_t& limit = script.launch.register_limit;
  limit = std::max(limit, span.is_constant ? evaluate(span, {}).end() : RegisterRange::kLimit);
  return span;
}

void Reader::registers(std::vector<RegisterSpan>& list) {
  do {
    list.push_back(register_span());
  } while (accept_comma_before_register());
}

void Reader::clauses(std::vector<Clause> allowed) {
  allowed.push_back({"reads", [this] { registers(step.reads); }});
  allowed.push_back({"writes", [this] { registers(step.writes); }});
  while (!at_end()) {
    accept(",");
    const auto clause = std::ranges::find_if(
        allowed, [this](const Clause& candidate) { return accept_keyword(candidate.keyword); });
    if (clause == allowed.end()) {
      std::string keywords;
      for (const Clause& other : allowed) keywords += fmt::format("{}, ", other.keyword);
      fail_expecting(keywords + "or the end of the line");
    }
    clause->read();
    allowed.erase(clause);
  }
}

Reader::Clause Reader::as_clause() {
  return {"as", [this] { step.result = new_variable(); }};
}

}  // namespace inflight::trace
