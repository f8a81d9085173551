#include "frontend/amdgpu/asm/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/amdgpu/address_map.h"
#include "frontend/amdgpu/asm/assembler_expression.h"

namespace inflight::amdgpu {

Address Listing::address_of(std::uint32_t statement) const {
  if (!is_disassembly()) return statement * address_map::kStatementSize;
  return statement < addresses_.size() ? addresses_[statement] : addresses_.back() + 4;
}

std::optional<std::uint32_t> Listing::statement_at(Address address) const {
  const std::uint64_t statement =
      is_disassembly() ? std::ranges::lower_bound(addresses_, address) - addresses_.begin()
                       : address / address_map::kStatementSize;
  const auto index = static_cast<std::uint32_t>(statement);
  return statement < statements_.size() && address_of(index) == address ? std::optional(index)
                                                                        : std::nullopt;
}

const Listing::Function& Listing::function_at(std::uint32_t statement) const {
  const auto found = std::ranges::upper_bound(functions_, statement, {}, &Function::end);
  return found == functions_.end() ? functions_.back() : *found;
}

std::optional<std::uint32_t> Listing::label(std::string_view name) const {
  const auto found = labels_.find(name);
  return found == labels_.end() ? std::nullopt : std::optional(found->second);
}

std::int64_t Listing::evaluate(std::string_view expression, int depth) const {
  constexpr int kMaxDepth = 8;
  if (depth > kMaxDepth) throw TextError("symbols are defined in a circle, or too deeply");
  return evaluate_expression(expression, [&](std::string_view name) {
    if (const auto statement = label(name)) {
      return static_cast<std::int64_t>(address_map::kCode + address_of(*statement));
    }
    const auto symbol = symbols_.find(name);
    if (symbol == symbols_.end()) throw TextError(fmt::format("'{}' is not defined", name));
    if (symbol->second.empty()) throw TextError(fmt::format("'{}' is set more than once", name));
    return evaluate(symbol->second, depth + 1);
  });
}

std::optional<std::int64_t> Listing::descriptor_field(const Function& function,
                                                      std::string_view name) const {
  if (function.descriptor == nullptr || !function.descriptor->contains(name)) return std::nullopt;
  try {
    return evaluate(function.descriptor->at(name));
  } catch (const TextError&) {
    return std::nullopt;  // resource counts may depend on other object files
  }
}

}  // namespace inflight::amdgpu
