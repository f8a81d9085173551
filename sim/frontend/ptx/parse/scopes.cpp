#include "frontend/ptx/parse/scopes.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "text/numbers.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;

bool is_special(std::string_view name) {
  const auto starts = [&](std::string_view stem) { return name.substr(1).starts_with(stem); };
  static constexpr std::string_view kStems[] = {
      "tid.",          "ntid.",        "ctaid.",     "nctaid.",     "lane",
      "warp",          "nwarp",        "smid",       "nsmid",       "gridid",
      "clock",         "cluster",      "ncluster",   "is_explicit", "pm",
      "envreg",        "global",       "total_smem", "aggr_smem",   "dynamic_smem",
      "reserved_smem", "current_graph"};
  return std::ranges::any_of(kStems, starts);
}

}  // namespace

const Scopes::Declaration* Scopes::Scope::find(std::string_view name) const {
  if (const auto one = declared.find(name); one != declared.end()) return &one->second;
  const std::size_t stem = name.find_last_not_of("0123456789") + 1;
  const auto family = families.find(name.substr(0, stem));
  const std::optional<std::int64_t> number = parse_integer(name.substr(stem));
  const bool is_member = family != families.end() && number &&
                         static_cast<std::uint64_t>(*number) < family->second.count;
  return is_member ? &family->second : nullptr;
}

void Scopes::Scope::resolve_labels(Operand& operand, bool may_be_table) const {
  const auto label = labels.find(operand.name);
  if (operand.is(Kind::symbol) && label != labels.end() &&
      (may_be_table || label->second.is(Kind::label))) {
    operand = label->second;
  }
  for (Operand& part : operand.parts) resolve_labels(part, false);
}

void Scopes::open() {
  if (depth() == kMaxNesting) {
    lexer_.fail(fmt::format("braces nest deeper than the limit of {}", kMaxNesting));
  }
  scopes_.push_back({function_.statements.size()});
}

void Scopes::close() {
  const Scope& scope = scopes_.back();
  for (std::size_t i = scope.first_statement; i < function_.statements.size(); ++i) {
    Statement& statement = function_.statements[i];
    if (!statement.opcode.starts_with("br")) continue;
    for (Operand& operand : statement.operands) scope.resolve_labels(operand, true);
  }
  scopes_.pop_back();
}

void Scopes::declare_register(std::string_view name, const Variable& type) {
  scopes_.back().declared[name] = {type.size, type.is_predicate};
}

void Scopes::declare_family(std::string_view stem, const Variable& type, std::uint64_t count) {
  scopes_.back().families[stem] = {type.size, type.is_predicate, count};
}

void Scopes::define_label(std::string_view name, Operand target) {
  scopes_.back().labels[name] = std::move(target);
}

Operand Scopes::operand_named(std::string_view name) {
  if (name == "_") return {};
  if (name == "WARP_SZ") return {.kind = Kind::immediate, .value = 32};
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (const auto used = scope.registers.find(name); used != scope.registers.end()) {
      return used->second;
    }
    if (const Declaration* declaration = scope.find(name)) {
      return scope.registers[name] = new_register(name, *declaration);
    }
  }
  if (!name.starts_with('%')) return {.kind = Kind::symbol, .name = name};
  if (!is_special(name)) lexer_.fail(fmt::format("the register {} is not declared", name));
  const Operand special = scopes_.front().registers[name] = new_register(name, {.bytes = 8});
  function_.special_registers.push_back(special.word);
  return special;
}

Operand Scopes::new_register(std::string_view name, const Declaration& declaration) {
  const auto words = static_cast<std::uint8_t>(divide_up(declaration.bytes, 4));
  std::vector<std::string_view>& names = function_.register_names;
  if (names.size() + words > kMaxRegisterWords) {
    lexer_.fail(fmt::format("more than the limit of {} registers", with_commas(kMaxRegisterWords)));
  }
  const auto word = static_cast<std::uint16_t>(names.size());
  names.insert(names.end(), words, name);
  return {.kind = Kind::reg,
          .is_predicate = declaration.is_predicate,
          .word = word,
          .words = words,
          .name = name};
}

}  // namespace inflight::ptx
