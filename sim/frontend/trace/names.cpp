#include "frontend/trace/names.h"

#include <fmt/core.h>

#include "text/strings.h"

namespace inflight::trace {

void Names::define(std::string_view name, Meaning meaning) {
  if (is_one_of(name, {"wave", "workgroup", "device", "waves", "workgroups", "devices"})) {
    throw TextError(fmt::format("'{}' is a built-in name", name));
  }
  if (!meanings_.emplace(name, meaning).second) {
    throw TextError(fmt::format("'{}' is already defined", name));
  }
  order_.emplace_back(name);
}

std::variant<std::int64_t, Expression::Variable> Names::number(std::string_view name) {
  if (const auto found = meanings_.find(name); found != meanings_.end()) {
    if (const auto* constant = std::get_if<std::int64_t>(&found->second)) return *constant;
    if (const auto* variable = std::get_if<Expression::Variable>(&found->second)) return *variable;
    fail(name, "number");
  }
  const std::string word = lower_case(name);
  if (word == "wave") return Expression::Variable{kWave};
  if (word == "workgroup") return Expression::Variable{kWorkgroup};
  if (word == "device") return Expression::Variable{kDevice};
  if (!is_one_of(word, {"waves", "workgroups", "devices"})) fail(name, "number");
  used_sizes_.insert(word);
  if (word == "waves") return std::int64_t{launch_.waves};
  return std::int64_t{word == "devices" ? launch_.devices : launch_.workgroups};
}

void Names::fail(std::string_view name, std::string_view expected) const {
  if (is_defined(name)) throw TextError(fmt::format("'{}' is not a {}", name, expected));
  throw TextError(fmt::format("no {} is named '{}'{}", expected, name, suggestion(name, order_)));
}

void Names::forget_since(std::size_t mark) {
  for (; order_.size() > mark; order_.pop_back()) meanings_.erase(order_.back());
}

}  // namespace inflight::trace
