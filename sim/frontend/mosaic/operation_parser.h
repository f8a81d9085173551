#pragma once

#include <unordered_map>

#include "frontend/mosaic/module.h"

namespace inflight::mosaic {

/// Parses operations in generic or custom syntax, adding their values and locations to a module.
/// It throws TextError, with the cursor on the line at fault.
///
/// No dialect's grammar is spelled out. In custom syntax, values, types, attributes and regions
/// can be told apart by their first character, and keywords serve only to label operands.
class OperationParser {
 public:
  static constexpr std::size_t kMaxNesting = 200;

  OperationParser(Cursor& cursor, Module& module) : cursor_(cursor), module_(module) {}

  Operation operation();

 private:
  struct Custom;
  struct ResultName {
    std::string_view name;
    std::size_t count = 1;
  };
  /// `%name` stands for `count` values, from `first` on.
  struct Binding {
    std::size_t first = 0;
    std::size_t count = 1;
  };

  std::vector<ResultName> result_names();
  std::vector<Type> generic(Operation& operation);
  std::vector<Type> custom(Operation& operation);
  void custom_token(Operation& operation, Custom& state);
  void custom_value(Operation& operation, Custom& state);
  void custom_term(Operation& operation, Custom& state);
  void location(const Operation& operation);
  bool at_dictionary() const;
  Region region(const std::vector<ValueInfo>& arguments);
  std::vector<ValueInfo> parameters();
  ValueId use(std::string_view name);
  ValueId define(const ValueInfo& value, bool continues = false);

  Cursor& cursor_;
  Module& module_;
  std::vector<std::unordered_map<std::string_view, Binding>> scopes_{1};
};

}  // namespace inflight::mosaic
