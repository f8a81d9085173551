#include "frontend/ptx/pointers.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include "text/strings.h"

namespace inflight::ptx {

namespace {

/// Follows each 64-bit parameter through moves and sums, regardless of the order of statements.
class ParameterUses {
 public:
  explicit ParameterUses(const Function& kernel)
      : kernel_(kernel), uses_(kernel.parameters.size()) {
    for (bool changed = true; changed;) {
      changed = false;
      for (const Statement& statement : kernel.statements) changed |= follow(statement);
    }
    for (const Statement& statement : kernel.statements) {
      if (name_of(statement) != "add" || statement.operands.size() != 3) continue;
      note_sum(in(statement.operands[1]), in(statement.operands[2]));
      note_sum(in(statement.operands[2]), in(statement.operands[1]));
    }
    for (const Statement& statement : kernel.statements) note_uses(statement);
  }

  bool is_number(std::size_t parameter) const {
    const Uses& uses = uses_[parameter];
    if (uses.is_sole_base) return false;
    if (uses.is_scaled) return true;
    if (!uses.is_in_address) return uses.is_compared || (uses.is_computed_on && !uses.escapes);
    // In a sum that is an address, it is the offset if something else is more like the base.
    return std::ranges::all_of(uses.sums, [&](const Parameters& sum) {
      return std::ranges::any_of(sum, [&](std::size_t other) {
        const Uses& rival = uses_[other];
        return rival.is_sole_base || (uses.is_compared && !rival.is_compared && !rival.is_scaled);
      });
    });
  }

 private:
  using Parameters = std::set<std::size_t>;
  struct Uses {
    bool is_in_address = false;
    bool is_sole_base = false;  ///< Of some address, with no other parameter.
    bool is_scaled = false;
    bool is_compared = false;
    bool is_computed_on = false;
    bool escapes = false;  ///< It is stored, or put in a tensor map.
    Parameters added_to;
    std::set<Parameters> sums;  ///< For each address that it is in, the others that are added.
  };

  static std::string_view name_of(const Statement& statement) {
    return statement.opcode.substr(0, statement.opcode.find('.'));
  }

  /// Whether the result is the operand plus something, or the operand aligned.
  static bool carries(const Statement& statement, std::size_t operand) {
    const std::string_view name = name_of(statement);
    if (name == "sub") return operand == 1;
    if (name == "mad") return operand == 3;
    return is_one_of(name, {"mov", "add", "cvta", "selp", "and", "or"});
  }

  Parameters in(const Operand& operand) const {
    const auto found = operand.is(Operand::Kind::reg) ? holds_.find(operand.word) : holds_.end();
    return found == holds_.end() ? Parameters() : found->second;
  }

  bool follow(const Statement& statement) {
    const std::vector<Operand>& operands = statement.operands;
    if (operands.size() < 2 || !operands[0].is(Operand::Kind::reg) || operands[0].words != 2)
      return false;
    Parameters sources;
    if (statement.opcode.starts_with("ld.param") && operands[1].is(Operand::Kind::address)) {
      const auto found =
          std::ranges::find(kernel_.parameters, operands[1].parts[0].name, &Variable::name);
      if (found != kernel_.parameters.end() && !found->is_array)
        sources.insert(found - kernel_.parameters.begin());
    }
    // The distance between two parameters points nowhere.
    if (name_of(statement) == "sub" && !in(operands.back()).empty())
      distances_.insert(operands[0].word);
    for (std::size_t i = 1; i < operands.size(); ++i) {
      if (carries(statement, i) && !distances_.contains(operands[0].word))
        sources.merge(in(operands[i]));
    }
    if (sources.empty()) return false;
    Parameters& held = holds_[operands[0].word];
    const std::size_t before = held.size();
    held.merge(sources);
    return held.size() != before;
  }

  void note_address(const Parameters& sources) {
    for (const std::size_t parameter : sources) {
      Uses& uses = uses_[parameter];
      Parameters others;
      std::ranges::set_intersection(sources, uses.added_to, std::inserter(others, others.end()));
      uses.is_in_address = true;
      uses.is_sole_base |= others.empty();
      uses.sums.insert(others);
    }
  }

  void note_sum(const Parameters& some, const Parameters& others) {
    for (const std::size_t parameter : some) {
      for (const std::size_t other : others) {
        if (!some.contains(other)) uses_[parameter].added_to.insert(other);
      }
    }
  }

  void note_uses(const Statement& statement) {
    const std::string_view name = name_of(statement);
    for (std::size_t i = 0; i < statement.operands.size(); ++i) {
      const Operand& operand = statement.operands[i];
      if (operand.is(Operand::Kind::address)) {
        note_address(in(operand.parts[0]));
        continue;
      }
      if (i == 0) continue;
      if (name == "cvta" || contains(statement.opcode, ".global_address"))
        note_address(in(operand));
      for (const std::size_t parameter : in(operand)) {
        Uses& uses = uses_[parameter];
        uses.is_scaled |= !carries(statement, i) && is_one_of(name, {"mul", "mad", "shl", "div"});
        uses.is_compared |= is_one_of(name, {"setp", "min", "max"});
        uses.escapes |= is_one_of(name, {"st", "atom", "call"});
        uses.is_computed_on |= !is_one_of(name, {"mov", "st"});
      }
    }
  }

  const Function& kernel_;
  std::map<unsigned, Parameters> holds_;  // by register
  std::set<unsigned> distances_;
  std::vector<Uses> uses_;
};

}  // namespace

std::vector<bool> find_numbers(const Function& kernel) {
  const ParameterUses uses(kernel);
  std::vector<bool> numbers(kernel.parameters.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = uses.is_number(i);
  return numbers;
}

}  // namespace inflight::ptx
