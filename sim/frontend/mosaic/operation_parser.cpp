#include "frontend/mosaic/operation_parser.h"

#include <fmt/core.h>

#include <ranges>

#include "frontend/mosaic/roles.h"
#include "text/error.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

/// The type of a result that custom syntax does not set off with `->` or `to`.
Type implied_result(std::string_view name, const std::vector<Type>& types) {
  if (types.empty() && name == "arith.constant") return {.element = "i1", .bits = 1};
  if (types.empty() || name == "memref.dim") return {};
  const Type& first = types.front();
  if (name == "memref.load") return {.element = first.element, .bits = first.bits};
  if (is_one_of(name, {"arith.cmpi", "arith.cmpf"})) return {first.kind, "i1", 1, first.shape};
  if (name == "vector.extract") return first;
  return first.is_memref() && types.size() > 1 ? types[1] : types.back();
}

}  // namespace

/// What has been read of an operation in custom syntax.
struct OperationParser::Custom {
  std::string_view keyword;
  std::vector<std::string_view> brackets;  ///< For each open one, the role that it gives.
  std::vector<Type> types;
  std::vector<Type> results;
  bool in_results = false;
  std::vector<ValueInfo> region_arguments;
};

Operation OperationParser::operation() {
  constexpr std::size_t kMaxResults = 4096;
  Operation operation{.line = cursor_.line()};
  const std::vector<ResultName> names = result_names();
  const bool is_generic = cursor_.peek() == '"';
  operation.name = is_generic ? cursor_.quoted() : cursor_.word();
  consume_prefix(operation.name, "stable_mosaic.");
  if (operation.name == "return") operation.name = "func.return";
  if (operation.name == "module") operation.name = "builtin.module";
  if (!contains(operation.name, ".")) {
    throw TextError(fmt::format("'{}' is not an MLIR operation", operation.name));
  }

  const std::vector<Type> types = is_generic ? generic(operation) : custom(operation);
  for (const ResultName& result : names) {
    if (types.empty() || result.count > kMaxResults) {
      throw TextError(fmt::format("{} does not give the types of its results", operation.name));
    }
    for (std::size_t i = 0; i < result.count; ++i) {
      const Type& type = types[std::min(operation.results.size(), types.size() - 1)];
      operation.results.push_back(define({result.name, type}, i > 0));
    }
  }
  return operation;
}

std::vector<OperationParser::ResultName> OperationParser::result_names() {
  std::vector<ResultName> names;
  while (cursor_.peek() == '%') {
    names.push_back({cursor_.word()});
    if (cursor_.accept(":")) {
      names.back().count = static_cast<std::size_t>(integer_in(cursor_.word()));
    }
    if (!cursor_.accept(",")) break;
  }
  if (!names.empty()) cursor_.expect("=");
  return names;
}

std::vector<Type> OperationParser::generic(Operation& operation) {
  cursor_.expect("(");
  while (!cursor_.accept(")")) {
    operation.operands.push_back({use(cursor_.word()), {}});
    cursor_.accept(",");
  }
  if (cursor_.peek() == '<') read_dictionary(inside(cursor_.group()), operation.attributes);
  if (cursor_.accept("(")) {
    do {
      operation.regions.push_back(region({}));
    } while (cursor_.accept(","));
    cursor_.expect(")");
  }
  if (cursor_.peek() == '{') read_dictionary(cursor_.group(), operation.attributes);
  name_generic_operands(operation);

  cursor_.expect(":");
  cursor_.group();
  cursor_.expect("->");
  std::vector<Type> results;
  for (const auto type : items_in(cursor_.peek() == '(' ? cursor_.group() : cursor_.term())) {
    results.push_back(parse_type(type));
  }
  location(operation);
  return results;
}

std::vector<Type> OperationParser::custom(Operation& operation) {
  Custom state;
  if (operation.name == "func.func") {
    if (cursor_.peek() != '@') cursor_.word();  // its visibility
    cursor_.expect("@");
    operation.attributes["sym_name"] = cursor_.peek() == '"' ? cursor_.quoted() : cursor_.word();
    state.region_arguments = parameters();
  }
  while (!cursor_.at_line_end() && cursor_.peek() != '}') custom_token(operation, state);
  if (!state.brackets.empty()) cursor_.fail_expecting("a closing bracket");
  name_custom_operands(operation);
  if (state.results.empty()) return {implied_result(operation.name, state.types)};
  return std::move(state.results);
}

void OperationParser::custom_token(Operation& operation, Custom& state) {
  const char next = cursor_.peek();
  if (next == '%') {
    custom_value(operation, state);
  } else if (next == '{') {
    if (at_dictionary()) {
      read_dictionary(cursor_.group(), operation.attributes);
    } else {
      operation.regions.push_back(region(std::exchange(state.region_arguments, {})));
    }
  } else if (next == '"') {
    operation.literals.push_back(cursor_.quoted());
  } else if (cursor_.looking_at("loc(")) {
    location(operation);
  } else if (cursor_.accept("(")) {
    state.brackets.push_back(std::exchange(state.keyword, {}));
  } else if (cursor_.accept("[") || cursor_.accept("<")) {
    state.brackets.emplace_back(next == '[' ? "[" : "<");
    state.keyword = {};
  } else if (!state.brackets.empty() &&
             (cursor_.accept(")") || cursor_.accept("]") || cursor_.accept(">"))) {
    state.brackets.pop_back();
    state.keyword = {};
  } else if (cursor_.accept("->") || cursor_.accept(":")) {
    state.in_results = next == '-';
  } else if (!cursor_.accept(",") && !cursor_.accept("=")) {
    custom_term(operation, state);
  }
}

void OperationParser::custom_value(Operation& operation, Custom& state) {
  const std::string_view name = cursor_.word();
  const bool binds = cursor_.accept("=");
  const ValueId value = use(binds ? cursor_.word() : name);
  if (binds) state.region_arguments.push_back({name, module_.type(value)});
  const std::string_view keyword = std::exchange(state.keyword, {});
  operation.operands.push_back({value, state.brackets.empty() ? keyword : state.brackets.back()});
}

void OperationParser::custom_term(Operation& operation, Custom& state) {
  const std::string_view term = cursor_.term();
  // Newer releases print a list of numbers as `offsets = [0, 0]`, and not in the dictionary.
  if (Cursor ahead = cursor_; ahead.accept("=") && ahead.peek() == '[' &&
                              is_one_of(term, {"offsets", "sizes", "strides"})) {
    const std::string_view items = ahead.group();
    operation.attributes[term] = {items.data() - 1, items.size() + 2};  // with its brackets
    cursor_ = ahead;
    return;
  }
  if (!is_type(term)) {
    operation.literals.push_back(state.keyword = term);
    if (is_one_of(term, {"to", "into"}) && !state.types.empty()) state.in_results = true;
  } else if (state.in_results) {
    state.results.push_back(parse_type(term));
  } else if (state.brackets.empty()) {
    state.types.push_back(parse_type(term));
  }
}

void OperationParser::location(const Operation& operation) {
  if (cursor_.accept("loc")) module_.locations[operation.line] = cursor_.group();
}

/// Both a dictionary and a region start with a brace, but only a dictionary goes on `name =`,
/// `name,` or `name}`.
bool OperationParser::at_dictionary() const {
  Cursor ahead = cursor_;
  ahead.expect("{");
  const bool same_line = !ahead.at_line_end();
  ahead.skip_line_ends();
  if (ahead.peek() == '%' || ahead.peek_word().empty()) return false;
  const std::string_view name = ahead.word();
  return ahead.peek() == '=' || ahead.peek() == ',' ||
         (same_line && ahead.peek() == '}' && !name.ends_with("yield") && name != "return");
}

Region OperationParser::region(const std::vector<ValueInfo>& arguments) {
  if (scopes_.size() > kMaxNesting) {
    throw TextError(fmt::format("regions nest deeper than the limit of {}", kMaxNesting));
  }
  const unsigned opened_at = cursor_.line();
  cursor_.expect("{");
  cursor_.skip_line_ends();
  scopes_.emplace_back();
  Region region;
  for (const ValueInfo& argument : arguments) region.arguments.push_back(define(argument));
  if (cursor_.peek() == '^') {
    cursor_.word();
    for (const ValueInfo& argument : parameters()) region.arguments.push_back(define(argument));
    cursor_.expect(":");
  }
  for (cursor_.skip_line_ends(); !cursor_.accept("}"); cursor_.skip_line_ends()) {
    if (cursor_.at_end())
      throw TextError(fmt::format("the '{{' of line {} is not closed", opened_at));
    if (cursor_.peek() == '^') throw TextError("a region has a second block; Mosaic's have one");
    region.operations.push_back(operation());
  }
  scopes_.pop_back();
  return region;
}

std::vector<ValueInfo> OperationParser::parameters() {
  std::vector<ValueInfo> parameters;
  if (cursor_.peek() != '(') return parameters;
  for (const std::string_view item : items_in(cursor_.group())) {
    Cursor parameter(item);
    const std::string_view name = parameter.word();
    parameter.expect(":");
    parameters.push_back({name, parse_type(parameter.term())});
    if (parameter.peek() == '{') parameter.group();
    if (parameter.accept("loc")) parameters.back().location = parameter.group();
  }
  return parameters;
}

ValueId OperationParser::use(std::string_view name) {
  const auto number =
      static_cast<std::size_t>(cursor_.accept("#") ? integer_in(cursor_.word()) : 0);
  for (const auto& scope : std::views::reverse(scopes_)) {
    const auto found = scope.find(name);
    if (found != scope.end() && number < found->second.count) {
      return static_cast<ValueId>(found->second.first + number);
    }
  }
  throw TextError(fmt::format("{} is not defined here", name));
}

ValueId OperationParser::define(const ValueInfo& value, bool continues) {
  const std::size_t id = module_.values.size();
  module_.values.push_back(value);
  Binding& binding = scopes_.back()[value.name];
  binding = continues ? Binding{binding.first, binding.count + 1} : Binding{id};
  return static_cast<ValueId>(id);
}

}  // namespace inflight::mosaic
