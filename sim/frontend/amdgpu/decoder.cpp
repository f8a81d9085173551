#include "frontend/amdgpu/decoder.h"

#include <fmt/core.h>

#include "frontend/amdgpu/costs.h"
#include "frontend/amdgpu/handlers.h"
#include "frontend/amdgpu/hardware_registers.h"
#include "frontend/amdgpu/selection.h"
#include "frontend/amdgpu/waits.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

using Kind = Operand::Kind;

// The fields of s_set_vgpr_msb.
enum Bank : std::int8_t { kNoBank = -1, kSource0, kSource1, kSource2, kDestination };
constexpr int kNext = -1;

/// What a letter of Opcode::operands means.
struct Letter {
  char letter;
  bool is_written;
  bool is_read;
  Bank bank;
  int position;  // among the sources
};
constexpr Letter kLetters[] = {
    {'d', true, false, kDestination, kNext},
    {'D', true, true, kDestination, kNext},  // also read, as the last source
    {'w', true, true, kSource0, kNext},      // the second register of a swap
    {'0', false, true, kSource0, kNext},
    {'1', false, true, kSource1, kNext},
    {'2', false, true, kSource2, kNext},
    {'s', false, true, kNoBank, kNext},
    {'a', false, true, kSource0, kAddress},
    {'x', false, true, kSource1, kData},
    {'X', false, true, kDestination, kData},  // data in the destination's field
    {'y', false, true, kSource2, kSecondData},
    {'b', false, true, kNoBank, kBase},
    {'o', false, true, kNoBank, kScalarOffset},
    // Besides these: 'l' is a label, 'h' a hardware register, and '*' any operands, all ignored.
};

constexpr Opcode kNotUnderstood{.run = run_not_understood, .role = slice::Role::effect};

class Decoder {
 public:
  Decoder(const Listing& listing, VectorMode banks, const Target& target)
      : listing_(listing), banks_(banks), target_(target) {}

  void decode(std::string_view text, Instruction& instruction) const {
    const std::size_t pair = text.find("::");
    if (pair == std::string_view::npos) {
      decode_one(split_instruction(text), instruction);
      return;
    }
    instruction.halves.resize(2);
    for (Instruction& half : instruction.halves) {
      half.op.site = instruction.op.site;
      half.index = instruction.index;
      decode_one(split_instruction(&half == instruction.halves.data() ? text.substr(0, pair)
                                                                      : text.substr(pair + 2)),
                 half);
      if (half.out[0].kind != Kind::vector || half.out[0].count > 2) {
        throw TextError("each half of a dual instruction writes a vector register");
      }
      instruction.reads.insert(instruction.reads.end(), half.reads.begin(), half.reads.end());
      instruction.writes.insert(instruction.writes.end(), half.writes.begin(), half.writes.end());
    }
    instruction.opcode = instruction.halves[0].opcode;
    instruction.op.action = instruction.halves[0].op.action;
    instruction.run = dual_handler(instruction);
  }

 private:
  void decode_one(const Syntax& syntax, Instruction& instruction) const {
    static constexpr Opcode kWait{.run = run_waits};

    if (const auto waits = decode_waits(syntax, target_, listing_)) {
      instruction.waits.assign(waits->begin(), waits->end());
      adopt(kWait, syntax, instruction);
      return;
    }
    if (syntax.name == Listing::kEndOfFunction) {
      static constexpr Opcode kEnd{.run = run_end_of_function, .flow = Flow::leaves};
      adopt(kEnd, syntax, instruction);
      return;
    }
    if (is_skipped(syntax.name)) {
      static constexpr Opcode kSkipped{.run = run_skipped};
      adopt(kSkipped, syntax, instruction);
      return;
    }
    const Opcode* opcode = find_opcode(syntax, instruction);
    if (opcode == nullptr) {
      adopt(kNotUnderstood, syntax, instruction);
      instruction.problem = why_not_understood(syntax);
      return;
    }
    adopt(*opcode, syntax, instruction);
    const bool is_followed = read_modifiers(syntax, instruction);
    read_operands(syntax, letters_for(*opcode, syntax, instruction.modifiers), instruction);
    add_implicit(opcode->implicit, instruction);
    if (syntax.name == "v_pk_mov_b32") {
      select_dwords(syntax, instruction);
    } else if (!adopt_selection(syntax, instruction)) {
      select_halves(syntax, instruction);
      if (!is_followed) instruction.run = run_opaque;
    }
    const Operand& result = instruction.out[0];
    if (has_mode(gfx9_mode::kIndexes) && result.kind == Kind::scalar && result.reg == sgpr::kM0) {
      instruction.run = run_and_reindex;
    }
  }

  bool adopt_selection(const Syntax& syntax, Instruction& instruction) const {
    const Opcode& opcode = *instruction.opcode;
    const Operand& result = instruction.out[0];
    const bool is_dword = result.kind == Kind::vector && result.count == 1;
    if (opcode.unit != Unit::vector || opcode.run == run_opaque ||
        (instruction.modifiers.clamp && opcode.clamped.once == nullptr)) {
      return false;
    }
    auto selection = decode_selection(syntax, listing_);
    // A lane that DPP disables has no bit to give to a mask.
    const bool gives_mask = !is_dword || instruction.out[1].is_present();
    if (selection == nullptr || (gives_mask && !selection->lanes.empty())) return false;
    instruction.selection = std::move(selection);
    instruction.run = run_selected;
    return true;
  }

  /// `op_sel` picks one dword of each source.
  static void select_dwords(const Syntax& syntax, Instruction& instruction) {
    const Syntax::Modifier* selection = syntax.find("op_sel");
    const std::vector<std::string_view> bits =
        split(selection != nullptr ? selection->value : "", ',');
    for (std::size_t i = 0; i < std::min<std::size_t>(bits.size(), 2); ++i) {
      if (!contains(bits[i], "1")) continue;
      Operand& source = instruction.in[i];
      source.reg += source.count > 1 ? 1 : 0;
      source.count = 1;
      source.value >>= 32;
    }
  }

  bool has_mode(unsigned bits) const { return target_.is_gfx9 && (banks_ & bits) != 0; }

  bool is_skipped(std::string_view name) const {
    return has_mode(gfx9_mode::kSkips) &&
           is_one_of(name.substr(0, name.find('_')),
                     {"v", "ds", "buffer", "tbuffer", "global", "flat", "scratch"});
  }

  std::string why_not_understood(const Syntax& syntax) const {
    if (syntax.name == ".long" && listing_.is_disassembly()) {
      return "llvm-objdump could not decode this word. Give inflight the code object itself, with "
             "the newest LLVM on PATH";
    }
    if (syntax.name.starts_with('.')) {
      return fmt::format(
          "'{}' is not understood in assembly. Assemble the file with llvm-mc -filetype=obj, and "
          "give inflight the object",
          syntax.mnemonic);
    }
    return fmt::format("'{}' is not understood on {}, and it may touch memory or other waves",
                       syntax.mnemonic, target_.machine.isa);
  }

  void adopt(const Opcode& opcode, const Syntax& syntax, Instruction& instruction) const {
    instruction.opcode = &opcode;
    instruction.run = opcode.run;
    instruction.op.action = cost_of(syntax, opcode.unit, target_);
  }

  static const Opcode* find_opcode(const Syntax& syntax, Instruction& instruction) {
    if (syntax.find("gds") != nullptr || syntax.find("tfe") != nullptr) return nullptr;
    const OpcodeTable& table = OpcodeTable::instance();
    if (syntax.find("lds") != nullptr) return table.find(syntax.name + kToLdsSuffix);
    if (const Opcode* opcode = table.find(syntax.name)) return opcode;
    const bool has_register =
        !syntax.operands.empty() && !syntax.operands[0].empty() &&
        std::isalpha(static_cast<unsigned char>(syntax.operands[0][0])) != 0 &&
        !contains(syntax.operands[0], "(");
    const Opcode* opcode = opaque_opcode(syntax.name, has_register);
    if (opcode != nullptr && !is_opaque_by_design(syntax.name)) {
      instruction.problem =
          fmt::format("'{}' is not in the tables, so it gets a default cost and an unknown result",
                      syntax.name);
    }
    return opcode;
  }

  /// Returns false if they change an ALU result in a way that is not followed.
  bool read_modifiers(const Syntax& syntax, Instruction& instruction) const {
    Modifiers& modifiers = instruction.modifiers;
    const Opcode& opcode = *instruction.opcode;
    const bool is_atomic = opcode.memory.verb == MemoryForm::Verb::atomic;
    bool is_followed = !syntax.selects;
    for (const auto& [name, value] : syntax.modifiers) {
      const std::string word = lower_case(value);
      if (is_one_of(name, {"offset", "offset0"})) {
        if (!word.starts_with("swizzle(")) modifiers.offset = listing_.evaluate(value);
      } else if (name == "offset1") {
        modifiers.offset1 = listing_.evaluate(value);
      } else if (name == "bitop3") {
        modifiers.truth_table = static_cast<std::uint8_t>(listing_.evaluate(value));
      } else if (name == "clamp") {
        modifiers.clamp = true;
        is_followed &= opcode.clamped.once != nullptr;
      } else if (name == "op_sel") {
        is_followed &=
            opcode.arithmetic.source_bytes[0] == 2 || opcode.arithmetic.result_bytes == 2;
      } else {
        is_followed = false;
      }
      modifiers.scale_offset |= name == "scale_offset";
      modifiers.offen |= name == "offen";
      modifiers.idxen |= name == "idxen";
      modifiers.returns |=
          is_atomic && (is_one_of(name, {"glc", "sc0"}) || word.ends_with("_return"));
      modifiers.device_scope |= name == "sc1" || (name == "glc" && !is_atomic) ||
                                is_one_of(word, {"scope_dev", "scope_sys"});
    }
    return is_followed || opcode.unit < Unit::vector || opcode.role != slice::Role::quiet;
  }

  std::string letters_for(const Opcode& opcode, const Syntax& syntax,
                          const Modifiers& modifiers) const {
    std::string letters(opcode.operands);
    if (modifiers.returns && !letters.starts_with('X')) letters.insert(0, "d");
    // gfx9's v_cmpx names a destination besides EXEC.
    if (syntax.name.starts_with("v_cmpx_") && target_.is_gfx9) letters.insert(0, "d");
    const std::size_t required = std::min({letters.find('?'), letters.find('*'), letters.size()});
    std::erase(letters, '?');
    const std::size_t given = syntax.operands.size();
    if (given < required || (given > letters.size() && !letters.ends_with('*'))) {
      throw TextError(fmt::format("{} takes {}, not {}", syntax.mnemonic,
                                  counted(given < required ? required : letters.size(), "operand"),
                                  given));
    }
    letters.resize(std::min(given, letters.find('*')));
    return letters;
  }

  void read_operands(const Syntax& syntax, const std::string& letters,
                     Instruction& instruction) const {
    const unsigned float_bits = syntax.name.ends_with("64")   ? 64
                                : syntax.name.ends_with("16") ? 16
                                                              : 32;
    const OperandContext context{listing_, instruction.index, float_bits};
    std::size_t outputs = 0;
    std::size_t sources = 0;
    std::vector<Operand> accumulators;
    for (std::size_t i = 0; i < letters.size(); ++i) {
      const std::string_view text = syntax.operands[i];
      if (letters[i] == 'l') {
        instruction.target = find_label(text);
      } else if (letters[i] == 'h') {
        instruction.in[sources++] = {.kind = Kind::constant,
                                     .value = parse_hardware_register(text, listing_).encoded()};
      } else {
        const Letter& letter = *std::ranges::find(kLetters, letters[i], &Letter::letter);
        Operand operand =
            banked(parse_operand(text, context), letter.bank, instruction.opcode->unit);
        if (syntax.name.ends_with("_f64")) widen_literal(operand);
        if (letter.is_read) add_range(instruction.reads, operand);
        if (letter.is_written) {
          add_output(instruction, outputs++, operand, text);
          if (letter.is_read) accumulators.push_back(operand);
        } else {
          instruction.in[letter.position == kNext ? sources++ : letter.position] = operand;
        }
      }
    }
    for (const Operand& operand : accumulators) instruction.in[sources++] = operand;
    if (instruction.modifiers.returns && letters.starts_with('X')) {
      Operand result = instruction.in[kData];
      result.count = static_cast<std::uint16_t>(instruction.opcode->memory.size / 4);
      add_output(instruction, 0, result, syntax.operands[0]);
    }
  }

  /// A 32-bit literal is the high half of a double.
  static void widen_literal(Operand& operand) {
    constexpr std::uint64_t kLargestInline = 64;
    if (operand.value > kLargestInline && operand.value <= UINT32_MAX) operand.value <<= 32;
  }

  static void add_output(Instruction& instruction, std::size_t position, const Operand& operand,
                         std::string_view text) {
    if (operand.is_present() && !operand.is_register())
      throw TextError(fmt::format("'{}' cannot be written", text));
    instruction.out[position] = operand;
    add_range(instruction.writes, operand);
    instruction.writes_exec |= operand.kind == Kind::scalar && operand.reg / 2 == sgpr::kExec / 2;
  }

  std::uint32_t find_label(std::string_view text) const {
    const std::optional<std::uint32_t> statement = listing_.label(text);
    if (!statement) throw TextError(fmt::format("the label '{}' is not defined", text));
    return *statement;
  }

  unsigned register_offset(Bank bank, Unit unit) const {
    if (!target_.is_gfx9) return (banks_ >> 2 * bank & 3) * 256;
    const bool is_indexed =
        unit >= Unit::vector && has_mode(1U << (gfx9_mode::kFirstIndexedOperand + bank));
    return is_indexed ? banks_ & gfx9_mode::kIndex : 0;
  }

  Operand banked(Operand operand, Bank bank, Unit unit) const {
    if (operand.kind != Kind::vector) return operand;
    if (bank != kNoBank) operand.reg += register_offset(bank, unit);
    if (RegisterRange::kFirstVector + operand.reg + operand.count > RegisterRange::kLimit) {
      throw TextError("the registers run past v1023");
    }
    return operand;
  }

  /// `op_sel` has a bit for each source, and a last one for the destination.
  static void select_halves(const Syntax& syntax, Instruction& instruction) {
    const Syntax::Modifier* selection = syntax.find("op_sel");
    if (selection == nullptr) return;
    const std::vector<std::string_view> bits = split(selection->value, ',');
    for (std::size_t i = 0; i < std::min(bits.size(), instruction.in.size()); ++i) {
      Operand& operand =
          i == instruction.opcode->arithmetic.sources ? instruction.out[0] : instruction.in[i];
      if (contains(bits[i], "1") && instruction.opcode->arithmetic.once != nullptr)
        operand.part = Operand::Part::high;
    }
  }

  void add_implicit(unsigned implicit, Instruction& instruction) const {
    if ((implicit & kReadsScc) != 0) add_range(instruction.reads, Operand::scalar(sgpr::kScc));
    if ((implicit & kWritesScc) != 0) add_range(instruction.writes, Operand::scalar(sgpr::kScc));
    if ((implicit & kReadsM0) != 0) add_range(instruction.reads, Operand::scalar(sgpr::kM0));
    if ((implicit & kReadsVcc) != 0 && !instruction.in[2].is_present()) {
      instruction.in[2] = Operand::scalar(sgpr::kVcc, target_.mask_registers());
      add_range(instruction.reads, instruction.in[2]);
    }
    instruction.writes_exec |= (implicit & kWritesExec) != 0;
  }

  template <typename Ranges>
  static void add_range(Ranges& ranges, const Operand& operand) {
    if (operand.is_register()) ranges.push_back(operand.range());
  }

  const Listing& listing_;
  VectorMode banks_;
  const Target& target_;
};

}  // namespace

std::unique_ptr<Instruction> decode(const Listing& listing, std::uint32_t index, VectorMode banks,
                                    const Target& target, const Site& site) {
  auto instruction = std::make_unique<Instruction>();
  instruction->index = index;
  instruction->op.site = &site;
  try {
    Decoder(listing, banks, target).decode(listing.statements()[index].text, *instruction);
  } catch (const TextError& error) {
    if (!listing.is_disassembly())
      throw NeedsAssembler(listing.source().at(site.line), error.what());
    // It may be data, which is harmless as long as no wave gets there.
    instruction->reads.clear();
    instruction->writes.clear();
    instruction->writes_exec = false;
    instruction->run = run_not_understood;
    instruction->opcode = &kNotUnderstood;
    instruction->problem = error.what();
  }
  instruction->op.reads = {instruction->reads.data(), instruction->reads.size()};
  instruction->op.writes = {instruction->writes.data(), instruction->writes.size()};
  return instruction;
}

}  // namespace inflight::amdgpu
