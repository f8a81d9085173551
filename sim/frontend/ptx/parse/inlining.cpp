#include "frontend/ptx/parse/inlining.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "frontend/ptx/parse/scopes.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;

constexpr std::size_t kMostStatements = 1 << 20;

bool is_call(const Statement& statement) { return statement.opcode.starts_with("call"); }

/// "call (results), name, (arguments)", where either list may be missing.
struct Call {
  explicit Call(const Statement& statement) {
    bool has_target = false;
    for (const Operand& operand : statement.operands) {
      if (operand.is(Kind::list)) {
        (has_target ? arguments : results) = operand.parts;
      } else if (!std::exchange(has_target, true) && operand.is(Kind::symbol)) {
        name = operand.name;
      }
    }
  }

  std::string_view name;
  std::span<const Operand> results;
  std::span<const Operand> arguments;
};

class Inliner {
 public:
  Inliner(Module& module, std::span<const Function> functions, Function& kernel)
      : module_(module), functions_(functions), kernel_(kernel) {}

  void run() {
    const Function original = kernel_;
    kernel_.statements.clear();
    copy_body(original, {.names = declare(original, original.call_parameters)});
  }

 private:
  using Names = std::map<std::string_view, std::string_view>;
  /// How one copy of a body differs from its text.
  struct Frame {
    std::uint16_t first_register = 0;
    Names names;
  };

  /// No function is running twice, so all its copies can share registers and variables.
  const Frame& frame_of(const Function& function) {
    const auto [entry, is_new] = frames_.try_emplace(&function);
    Frame& frame = entry->second;
    if (!is_new) return frame;
    frame.first_register = static_cast<std::uint16_t>(kernel_.register_names.size());
    std::ranges::copy(function.register_names, std::back_inserter(kernel_.register_names));
    for (const std::uint16_t word : function.special_registers)
      kernel_.special_registers.push_back(frame.first_register + word);
    frame.names = declare(function, function.call_parameters);
    frame.names.merge(declare(function, function.variables));
    return frame;
  }

  /// Each call declares its parameters anew, and the largest of a name serves for all.
  Names declare(const Function& function, std::span<const Variable> variables) {
    Names names;
    for (const Variable& variable : variables) {
      if (names.contains(variable.name)) continue;
      Variable own = variable;
      for (const Variable& namesake : variables) {
        if (namesake.name != variable.name) continue;
        own.size = std::max(own.size, namesake.size);
        own.alignment = std::max(own.alignment, namesake.alignment);
      }
      if (own.space == Space::param) own.space = Space::local;
      own.name = names[variable.name] = keep(fmt::format("{}::{}", function.name, variable.name));
      kernel_.variables.push_back(own);
    }
    return names;
  }

  std::string_view keep(std::string text) {
    return module_.made_text.emplace_back(std::move(text));
  }

  /// Returns whether it names a variable of the frame.
  static bool rename(Operand& operand, const Frame& frame) {
    if (operand.is(Kind::reg)) operand.word += frame.first_register;
    const auto name = operand.is(Kind::symbol) ? frame.names.find(operand.name) : frame.names.end();
    bool is_renamed = name != frame.names.end();
    if (is_renamed) operand.name = name->second;
    for (Operand& part : operand.parts) is_renamed |= rename(part, frame);
    return is_renamed;
  }

  static void move_labels(Operand& operand, const std::vector<std::size_t>& places) {
    if (operand.is(Kind::label)) operand.value = static_cast<std::int64_t>(places[operand.value]);
    for (Operand& part : operand.parts) move_labels(part, places);
  }

  void copy_body(const Function& function, const Frame& frame) {
    std::vector<Statement>& made = kernel_.statements;
    std::vector<std::size_t> places;
    std::vector<std::size_t> own;
    for (Statement statement : function.statements) {
      places.push_back(made.size());
      rename(statement.guard, frame);
      bool is_renamed = false;
      for (Operand& operand : statement.operands) is_renamed |= rename(operand, frame);
      if (is_renamed && contains(statement.opcode, ".param")) {
        statement.opcode =
            keep(fmt::format("{}.local{}", statement.opcode.substr(0, 2),
                             statement.opcode.substr(std::min(statement.opcode.find('.', 3),
                                                              statement.opcode.size()))));
      }
      if (statement.opcode.starts_with("ret") && !running_.empty()) {
        statement.opcode = "bra";
        statement.operands = {{.kind = Kind::label, .value = std::ssize(function.statements)}};
      }
      if (is_call(statement) && expand(statement)) continue;
      own.push_back(made.size());
      made.push_back(std::move(statement));
    }
    places.push_back(made.size());
    for (const std::size_t index : own) {
      for (Operand& operand : made[index].operands) move_labels(operand, places);
    }
  }

  /// Returns false if the statement, which it may have changed, is still wanted.
  bool expand(Statement& statement) {
    const Call call(statement);
    if (call.name == "vprintf") return true;
    if (call.name == "__assertfail") {
      statement = {statement.line, statement.guard, "trap", {}};
      return false;
    }
    const auto callee = std::ranges::find(functions_, call.name, &Function::name);
    if (callee == functions_.end() || !can_inline(*callee, call)) return false;

    Frame frame = frame_of(*callee);
    for (std::size_t i = 0; i < call.arguments.size(); ++i)
      frame.names[callee->parameters[i].name] = call.arguments[i].name;
    for (std::size_t i = 0; i < call.results.size(); ++i)
      frame.names[callee->results[i].name] = call.results[i].name;

    std::vector<Statement>& made = kernel_.statements;
    const std::size_t skip = made.size();
    if (statement.guard.is(Kind::reg)) {
      made.push_back({statement.line, statement.guard, "bra", {{.kind = Kind::label}}});
      made.back().guard.negated = !statement.guard.negated;
    }
    running_.push_back(&*callee);
    copy_body(*callee, frame);
    running_.pop_back();
    if (statement.guard.is(Kind::reg)) made[skip].operands.front().value = std::ssize(made);
    return true;
  }

  bool can_inline(const Function& callee, const Call& call) const {
    const auto is_variable = [](const Operand& operand) { return operand.is(Kind::symbol); };
    const std::size_t registers = frames_.contains(&callee) ? 0 : callee.register_names.size();
    return call.arguments.size() == callee.parameters.size() &&
           call.results.size() == callee.results.size() &&
           std::ranges::all_of(call.arguments, is_variable) &&
           std::ranges::all_of(call.results, is_variable) &&
           std::ranges::count(running_, &callee) == 0 && running_.size() < Scopes::kMaxNesting &&
           kernel_.statements.size() < kMostStatements &&
           kernel_.register_names.size() + registers <= Scopes::kMaxRegisterWords;
  }

  Module& module_;
  std::span<const Function> functions_;
  Function& kernel_;
  std::map<const Function*, Frame> frames_;
  std::vector<const Function*> running_;
};

}  // namespace

void inline_calls(Module& module, std::span<const Function> functions, Function& kernel) {
  if (std::ranges::any_of(kernel.statements, is_call)) Inliner(module, functions, kernel).run();
}

}  // namespace inflight::ptx
