#include "frontend/mosaic/module.h"

#include <fmt/core.h>

#include "text/error.h"
#include "text/strings.h"

namespace inflight::mosaic {

std::optional<ValueId> Operation::find(std::string_view role) const {
  const auto found = std::ranges::find(operands, role, &Operand::role);
  return found == operands.end() ? std::nullopt : std::optional(found->value);
}

std::vector<ValueId> Operation::all(std::string_view role) const {
  std::vector<ValueId> found;
  for (const Operand& each : operands) {
    if (each.role == role) found.push_back(each.value);
  }
  return found;
}

std::vector<ValueId> Operation::values() const {
  std::vector<ValueId> found;
  found.reserve(operands.size());
  for (const Operand& each : operands) found.push_back(each.value);
  return found;
}

std::string_view Operation::attribute(std::string_view key) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? std::string_view() : found->second;
}

std::int64_t Operation::integer_or(std::string_view key, std::int64_t fallback) const {
  return attribute(key).empty() ? fallback : integer_in(attribute(key));
}

ValueId Operation::operand(std::string_view role) const {
  const std::optional<ValueId> found = find(role);
  if (!found) throw TextError(fmt::format("{} has no {}", name, role));
  return *found;
}

ValueId Operation::operand(std::size_t position) const {
  if (position < operands.size()) return operands[position].value;
  throw TextError(fmt::format("{} has no {} operand", name, ordinal(position + 1)));
}

ValueId Operation::result() const {
  if (results.size() != 1) throw TextError(fmt::format("{} must have one result", name));
  return results.front();
}

const Region& Operation::region(std::size_t position) const {
  if (position < regions.size()) return regions[position];
  throw TextError(fmt::format("{} has no {} region", name, ordinal(position + 1)));
}

const Operation* Module::function(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, function_name);
  return found == functions.end() ? nullptr : &*found;
}

std::string_view function_name(const Operation& function) {
  std::string_view name = function.attribute("sym_name");
  if (consume_prefix(name, "\"")) consume_suffix(name, "\"");
  return name;
}

}  // namespace inflight::mosaic
