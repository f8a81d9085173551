#include "frontend/amdgpu/decode/decoder.h"

#include <fmt/core.h>

#include "frontend/amdgpu/alu/hardware_registers.h"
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

class OperandBinder {
 public:
  OperandBinder(const Listing& listing, VectorMode banks, const Target& target)
      : listing_(listing), banks_(banks), target_(target) {}

  void bind(const Syntax& syntax, Instruction& instruction) const {
    const Opcode& opcode = *instruction.opcode;
    read_operands(syntax, letters_for(opcode, syntax, instruction.modifiers), instruction);
    add_implicit(opcode.implicit, instruction);
  }

 private:
  std::string letters_for(const Opcode& opcode, const Syntax& syntax,
                          const Modifiers& modifiers) const {
    std::string letters(opcode.operands);
    if (modifiers.returns && !letters.starts_with('X')) letters.insert(0, "d");
    // gfx9's v_cmpx names a destination besides EXEC.
    if (syntax.name.starts_with("v_cmpx_") && target_.generation.cmpx_writes_mask)
      letters.insert(0, "d");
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
    if (target_.generation.has_register_banks) return (banks_ >> 2 * bank & 3) * 256;
    const bool is_indexed =
        unit >= Unit::vector && (banks_ >> (gfx9_mode::kFirstIndexedOperand + bank) & 1) != 0;
    return is_indexed && (banks_ & gfx9_mode::kUnknownIndex) == 0 ? banks_ & gfx9_mode::kIndex : 0;
  }

  Operand banked(Operand operand, Bank bank, Unit unit) const {
    if (operand.kind != Kind::vector) return operand;
    if (bank != kNoBank) operand.reg += register_offset(bank, unit);
    if (RegisterRange::kFirstVector + operand.reg + operand.count > RegisterRange::kLimit) {
      throw TextError("the registers run past v1023");
    }
    return operand;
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

void bind_operands(const Syntax& syntax, const Listing& listing, VectorMode banks,
                   const Target& target, Instruction& instruction) {
  OperandBinder(listing, banks, target).bind(syntax, instruction);
}

}  // namespace inflight::amdgpu
