#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/ptx/parse/lexer.h"
#include "frontend/ptx/parse/module.h"

namespace inflight::ptx {

/// What the names in a function's body stand for, as it is read. Registers and labels are local to
/// the braces around them, and inline assembly repeats names. Failures are at the lexer's line.
class Scopes {
 public:
  static constexpr std::size_t kMaxNesting = 64;
  static constexpr std::size_t kMaxRegisterWords = 65000;

  Scopes(const Lexer& lexer, Function& function) : lexer_(lexer), function_(function) {}

  std::size_t depth() const { return scopes_.size(); }
  void open();
  /// Points the scope's branches at its labels, which may come after them.
  void close();

  void declare_register(std::string_view name, const Variable& type);
  /// "%r<count>".
  void declare_family(std::string_view stem, const Variable& type, std::uint64_t count);
  bool has_label(std::string_view name) const { return scopes_.back().labels.contains(name); }
  void define_label(std::string_view name, Operand target);

  /// A register gets its number at its first use. Any other name stays a symbol.
  Operand operand_named(std::string_view name);

 private:
  struct Declaration {
    std::uint64_t bytes = 0;
    bool is_predicate = false;
    std::uint64_t count = 0;  // of a family
  };
  struct Scope {
    const Declaration* find(std::string_view name) const;
    void resolve_labels(Operand& operand, bool may_be_table) const;

    std::size_t first_statement = 0;
    std::unordered_map<std::string_view, Declaration> declared;
    std::unordered_map<std::string_view, Declaration> families;
    std::unordered_map<std::string_view, Operand> registers;
    std::unordered_map<std::string_view, Operand> labels;
  };

  Operand new_register(std::string_view name, const Declaration& declaration);

  const Lexer& lexer_;
  Function& function_;
  std::vector<Scope> scopes_;
};

}  // namespace inflight::ptx
