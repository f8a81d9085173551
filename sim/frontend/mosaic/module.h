#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "frontend/mosaic/syntax.h"
#include "frontend/mosaic/type.h"
#include "op/ids.h"

/// MLIR as it was parsed, the same for every spelling. All text points into the source file.
namespace inflight::mosaic {

enum class ValueId : std::uint32_t {};

struct Operand {
  ValueId value{};
  std::string_view role;  ///< Its name in the dialect, for the operations in roles.cpp.
};

struct Operation;

/// A single block.
struct Region {
  std::vector<ValueId> arguments;
  std::vector<Operation> operations;
};

struct Operation {
  std::string_view name;
  unsigned line = 0;
  std::vector<Operand> operands;
  std::vector<ValueId> results;
  Attributes attributes;
  /// The keywords and constants of custom syntax, which generic syntax gives as attributes.
  std::vector<std::string_view> literals;
  std::vector<Region> regions;

  std::optional<ValueId> find(std::string_view role) const;
  std::vector<ValueId> all(std::string_view role) const;
  std::vector<ValueId> values() const;
  /// Empty if there is none.
  std::string_view attribute(std::string_view key) const;
  std::int64_t integer_or(std::string_view key, std::int64_t fallback) const;

  // These throw TextError if the operation lacks the part.
  ValueId operand(std::string_view role) const;
  ValueId operand(std::size_t position) const;
  ValueId result() const;
  const Region& region(std::size_t position) const;
};

struct ValueInfo {
  std::string_view name;
  Type type;
  /// All of them, or none.
  std::int64_t followed_lanes = 0;
  /// Of a parameter, what its `loc(...)` holds.
  std::string_view location = {};
};

/// What `#name` stands for.
using Aliases = std::map<std::string_view, std::string_view>;

struct Module {
  std::vector<Operation> functions;
  IdVector<ValueId, ValueInfo> values;
  /// The text of each operation's `loc(...)`, by line.
  std::map<unsigned, std::string_view> locations;
  std::shared_ptr<const Aliases> aliases;

  const Type& type(ValueId value) const { return values[value].type; }
  /// Null if there is none.
  const Operation* function(std::string_view name) const;
};

std::string_view function_name(const Operation& function);

/// Calls `visit` on each operation inside `parent`, outer ones first.
template <typename Visit>
void walk(const Operation& parent, const Visit& visit) {
  for (const Region& region : parent.regions) {
    for (const Operation& operation : region.operations) {
      visit(operation);
      walk(operation, visit);
    }
  }
}

}  // namespace inflight::mosaic
