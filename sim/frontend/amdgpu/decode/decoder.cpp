#include "frontend/amdgpu/decode/decoder.h"

#include <fmt/core.h>

#include "frontend/amdgpu/alu/selection.h"
#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/sync/replays.h"
#include "frontend/amdgpu/sync/waits.h"
#include "frontend/amdgpu/unknown_index.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

using Kind = Operand::Kind;

constexpr Opcode kNotUnderstood{.run = run_not_understood, .role = simt::Role::effect};

/// An atomic takes place where every workgroup sees it, and on gfx9 its `sc0` asks for the old
/// value.
MemoryScope scope_of(const Syntax& syntax, bool is_atomic) {
  using enum MemoryScope;
  const auto has = [&](std::string_view name) { return syntax.find(name) != nullptr; };
  const std::string named = has("scope") ? lower_case(syntax.find("scope")->value) : "";
  if (named == "scope_sys" || (has("sc1") && (is_atomic || has("sc0")))) return system;
  if (is_atomic || named == "scope_dev" || has("sc1") || has("glc")) return device;
  return named == "scope_se" ? cluster : has("sc0") ? workgroup : wave;
}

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
      static constexpr Opcode kSkipped{.run = run_nothing};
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
    bind_operands(syntax, listing_, banks_, target_, instruction);
    if (target_.replay_counter) {
      list_exec(instruction);
      if (ends_replays(syntax.name, *opcode)) instruction.run = run_after_replays;
    }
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
    if (has_mode(gfx9_mode::kUnknownIndex) && opcode->unit >= Unit::vector)
      instruction.run = run_in_unknown_index_mode;
  }

  /// A vector memory instruction that is issued again reads EXEC again.
  void list_exec(Instruction& instruction) const {
    const RegisterRange exec = Operand::scalar(sgpr::kExec, target_.mask_registers()).range();
    const Handler run = instruction.opcode->run;
    if ((run == run_global || run == run_flat || run == run_scratch) &&
        !instruction.opcode->memory.is_scalar())
      instruction.reads.push_back(exec);
    if (instruction.opcode->has(kWritesExec)) instruction.writes.push_back(exec);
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

  bool has_mode(unsigned bits) const {
    return !target_.generation.has_register_banks && (banks_ & bits) != 0;
  }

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
    modifiers.scope = scope_of(syntax, is_atomic);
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
    }
    return is_followed || opcode.unit < Unit::vector || opcode.role != simt::Role::quiet;
  }

  const Listing& listing_;
  VectorMode banks_;
  const Target& target_;
};

}  // namespace

std::unique_ptr<Instruction> decode(const Listing& listing, std::uint32_t index, VectorMode banks,
                                    const Target& target, const Site& site) {
  const auto blank = [&] {
    auto made = std::make_unique<Instruction>();
    made->index = index;
    made->op.site = &site;
    return made;
  };
  std::unique_ptr<Instruction> instruction = blank();
  try {
    Decoder(listing, banks, target).decode(listing.statements()[index].text, *instruction);
  } catch (const TextError& error) {
    if (!listing.is_disassembly())
      throw NeedsAssembler(listing.source().at(site.line), error.what());
    // It may be data, which is harmless as long as no wave gets there.
    instruction = blank();
    instruction->run = run_not_understood;
    instruction->opcode = &kNotUnderstood;
    instruction->problem = error.what();
  }
  instruction->op.reads = {instruction->reads.data(), instruction->reads.size()};
  instruction->op.writes = {instruction->writes.data(), instruction->writes.size()};
  return instruction;
}

}  // namespace inflight::amdgpu
