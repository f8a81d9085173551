#include "frontend/ptx/exec/instruction.h"

#include <fmt/core.h>

#include "frontend/ptx/exec/warp.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;

bool is_source(const Operand& operand) {
  return operand.is(Kind::reg) || operand.is(Kind::immediate);
}
bool is_destination(const Operand& operand) {
  return operand.is(Kind::reg) || operand.is(Kind::sink);
}

bool fits(const Operand& operand, char letter) {
  const auto all_parts = [&](const auto& test) {
    return !operand.parts.empty() && std::ranges::all_of(operand.parts, test);
  };
  switch (letter) {
    case 'd':
      return operand.parts.empty() ? is_destination(operand)
                                   : !operand.is(Kind::address) && all_parts(is_destination);
    case 'a': return operand.is(Kind::address) && is_source(operand.parts.front());
    case 'v':
      return is_source(operand) || (operand.is(Kind::list) && all_parts([](const Operand& part) {
                                      return is_source(part) || part.is(Kind::sink);
                                    }));
    case 'n':
      return operand.is(Kind::immediate) && operand.value >= 0 && operand.value <= UINT16_MAX;
    case 'l': return operand.is(Kind::label);
    case 't':
      return operand.is(Kind::list) &&
             all_parts([](const Operand& part) { return part.is(Kind::label); });
    case 's': return is_source(operand);
    default: return true;
  }
}

std::string_view noun_for(char letter) {
  switch (letter) {
    case 'd': return "a register";
    case 'a': return "an address";
    case 'n': return "a number from 0 to 65535";
    case 'l': return "a label that is defined";
    case 't': return "a table of labels that are defined";
    default: return "a register, a number or a variable that is declared";
  }
}

void run_refused(Warp& /*warp*/, const Instruction& instruction) {
  throw GiveUp{instruction.problem};
}

}  // namespace

void add_registers(const Operand& operand, RegisterList& ranges) {
  for_each_register(operand, [&](const Operand& reg) {
    if (!ranges.empty() && ranges.back().end() == reg.word) {
      ranges.back().count += reg.words;
    } else if (ranges.empty() || ranges.back().first != reg.word) {
      ranges.push_back({reg.word, reg.words});
    }
  });
}

std::vector<std::uint32_t> targets_of(const Instruction& branch) {
  const Operand& target = branch.operands.back();
  if (target.is(Kind::label)) return {static_cast<std::uint32_t>(target.value)};
  std::vector<std::uint32_t> targets;
  targets.reserve(target.parts.size());
  for (const Operand& label : target.parts)
    targets.push_back(static_cast<std::uint32_t>(label.value));
  return targets;
}

void run_nothing(Warp& /*warp*/, const Instruction& /*instruction*/) {}

Decoder::Decoder(std::string_view opcode, Instruction& made, const Target& chip)
    : instruction(made), target(chip), words_(split(opcode, '.')) {
  for (const std::string_view word : words_) {
    if (type_bytes(word) != 0) types_.push_back(word);
  }
  instruction.scope = has("cta")       ? MemoryScope::workgroup
                      : has("cluster") ? MemoryScope::cluster
                                       : MemoryScope::coherent;
  instruction.has = {has("relaxed"),     has("arrive"),          has("red"),
                     has("arrive_drop"), has("expect_tx"),       has("complete_tx"),
                     has("noinc"),       has("tensor"),          has("multicast::cluster"),
                     has("read"),        has("block_scale"),     has("release") || has("acq_rel"),
                     has("cta"),         has("shared::cluster"), has("acquire") || has("acq_rel"),
                     has("cta_group::2")};
  cost(target.control);
}

bool Decoder::has(std::string_view qualifier) const {
  return std::find(words_.begin() + 1, words_.end(), qualifier) != words_.end();
}

std::string_view Decoder::find(std::string_view prefix) const {
  const auto found = std::find_if(words_.begin() + 1, words_.end(),
                                  [&](std::string_view word) { return word.starts_with(prefix); });
  return found == words_.end() ? "" : *found;
}

Space Decoder::space(std::size_t n) const {
  static constexpr std::pair<std::string_view, Space> kSpaces[] = {{"global", Space::global},
                                                                   {"const", Space::global},
                                                                   {"shared", Space::shared},
                                                                   {"local", Space::local},
                                                                   {"param", Space::param}};
  for (const std::string_view word : words_) {
    for (const auto& [name, space] : kSpaces) {
      if (word.substr(0, word.find(':')) == name && n-- == 0) return space;
    }
  }
  return Space::generic;
}

unsigned Decoder::repeat(char letter) const {
  constexpr std::int64_t kMost = 128;
  for (const std::string_view word : words_) {
    if (!word.starts_with(letter)) continue;
    const std::optional<std::int64_t> count = parse_integer(word.substr(1));
    if (!count) continue;
    if (*count < 1 || *count > kMost) throw TextError(fmt::format(".{} is out of range", word));
    return static_cast<unsigned>(*count);
  }
  return 1;
}

void Decoder::expect(std::string_view pattern) {
  const std::size_t least = std::min(pattern.find('?'), pattern.size());
  std::string letters(pattern);
  std::erase(letters, '?');
  const std::vector<Operand>& operands = instruction.operands;
  if (operands.size() < least || operands.size() > letters.size()) {
    throw TextError(fmt::format("{} takes {}{}, not {}", instruction.site.mnemonic,
                                least < letters.size() ? fmt::format("{} to ", least) : "",
                                counted(letters.size(), "operand"), operands.size()));
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (fits(operands[i], letters[i])) continue;
    throw TextError(fmt::format("the {} operand of {} must be {}", ordinal(i + 1),
                                instruction.site.mnemonic, noun_for(letters[i])));
  }
  instruction.writes_first_operand = pattern.starts_with('d');
}

void Decoder::use(Handler handler, simt::Role role, std::string_view pattern) {
  expect(pattern);
  instruction.run = handler;
  instruction.role = role;
}

void Decoder::cost(PipeId pipe, std::uint32_t issues) {
  instruction.op.action = Compute{pipe, issues * target.machine.pipes[pipe].cycles};
}

void Decoder::refuse(std::string_view what) {
  instruction.run = run_refused;
  instruction.role = simt::Role::effect;
  instruction.problem = fmt::format("{} is not replayed", what);
}

}  // namespace inflight::ptx
