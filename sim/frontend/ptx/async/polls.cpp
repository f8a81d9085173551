#include "frontend/ptx/async/mbarriers.h"

#include <map>
#include <set>
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;

/// One way on from a failed test, with the registers whose values follow from the failure.
class Trail {
 public:
  Trail(const Code& code, const Instruction& test) : next(code.index_of(test) + 1), code_(&code) {
    values_[test[0].word] = 0;
  }

  std::optional<std::uint64_t> value(const Operand& operand) const {
    std::optional<std::uint64_t> bits = code_->constant(operand);
    const auto known = values_.find(operand.word);
    if (operand.is(Kind::reg) && known != values_.end()) bits = known->second;
    return bits && operand.negated ? std::optional<std::uint64_t>(*bits == 0) : bits;
  }

  void step(const Instruction& instruction) {
    const std::optional<std::uint64_t> result = evaluate(instruction);
    for (const RegisterRange range : instruction.writes) {
      values_.erase(values_.lower_bound(range.first), values_.lower_bound(range.end()));
    }
    if (result) values_[instruction[0].word] = *result;
  }

  std::uint32_t next;

 private:
  std::optional<std::uint64_t> evaluate(const Instruction& instruction) const {
    const simt::Arithmetic& function = instruction.arithmetic;
    if (function.once == nullptr || instruction.operands.size() != function.sources + 1U ||
        !instruction[0].is(Kind::reg) || instruction.guard.is(Kind::reg)) {
      return std::nullopt;
    }
    std::array<std::uint64_t, 3> sources{};
    for (unsigned i = 0; i < function.sources; ++i) {
      const std::optional<std::uint64_t> source = value(instruction[i + 1]);
      if (!source) return std::nullopt;
      sources[i] = *source;
    }
    return function.once(sources[0], sources[1], sources[2]);
  }

  const Code* code_;
  std::map<unsigned, std::uint64_t> values_;
};

bool same_operand(const Code& code, const Operand& a, const Operand& b) {
  if (a.is(Kind::address)) return a.value == b.value && same_operand(code, a.parts[0], b.parts[0]);
  if (const auto constant = code.constant(a)) return constant == code.constant(b);
  return b.is(Kind::reg) && a.word == b.word;
}

/// A timeout's handler may print a message first.
bool only_aborts(const Code& code, std::uint32_t index) {
  while (code[index].flow == Flow::next) ++index;
  return code[index].site.mnemonic == "trap" && !code[index].guard.is(Kind::reg);
}

}  // namespace

bool is_polled(const Code& code, const Instruction& test) {
  if (!test[0].is(Kind::reg)) return false;
  std::vector<Trail> trails = {Trail(code, test)};
  std::set<std::uint32_t> seen;
  bool repeats = false;
  while (!trails.empty()) {
    Trail trail = std::move(trails.back());
    trails.pop_back();
    if (!seen.insert(trail.next).second) continue;
    const Instruction& instruction = code[trail.next];
    const std::optional<std::uint64_t> runs =
        instruction.guard.is(Kind::reg) ? trail.value(instruction.guard) : 1;
    if (runs.value_or(0) == 0) trails.emplace_back(trail).next = trail.next + 1;
    if (runs == 0 || instruction.flow == Flow::leaves) continue;

    if (instruction.run == run_test_wait) {
      // Anything else is a loop that polls several barriers.
      if (!same_operand(code, test[1], instruction[1]) ||
          !same_operand(code, test[2], instruction[2])) {
        return false;
      }
      repeats = true;
    } else if (instruction.role != simt::Role::quiet) {
      if (!only_aborts(code, trail.next)) return false;
    } else {
      if (!runs && instruction.flow == Flow::next) trails.back().step(instruction);
      trail.step(instruction);
      const auto& successors = code.graph()[trail.next].successors;
      const bool skips_first = instruction.flow == Flow::jump && instruction.guard.is(Kind::reg);
      for (std::size_t i = skips_first ? 1 : 0; i < successors.size(); ++i) {
        trails.emplace_back(trail).next = successors[i];
      }
    }
  }
  return repeats;
}

bool is_fenced_before_loads(const Code& code, const Instruction& test) {
  std::set<std::uint32_t> seen;
  for (std::vector<std::uint32_t> left = {code.index_of(test)}; !left.empty();) {
    const std::uint32_t index = left.back();
    left.pop_back();
    if (index >= code.instructions().size() || !seen.insert(index).second) continue;
    const Instruction& instruction = code[index];
    const std::string_view name = instruction.site.mnemonic;
    const bool acquires = (name.starts_with("fence") || name.starts_with("membar")) &&
                          !contains(name, ".release") && !contains(name, ".proxy");
    if (acquires) continue;
    if (instruction.role == simt::Role::load || name.starts_with("wgmma.mma")) return false;
    std::ranges::copy(code.graph()[index].successors, std::back_inserter(left));
  }
  return true;
}

}  // namespace inflight::ptx
