#include "frontend/amdgpu/object/code_object.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "frontend/amdgpu/asm/llvm_tools.h"
#include "frontend/amdgpu/generation.h"
#include "frontend/amdgpu/object/disassembly.h"
#include "frontend/amdgpu/object/elf_file.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

/// A gfx1250 instruction that shipping code encodes otherwise than LLVM 22 expects, in bits that
/// select no register and no operation.
struct Mend {
  std::uint32_t first_word;
  std::uint32_t mask;
  unsigned size;
  std::array<std::uint32_t, 2> bits_to_set;
  bool is_prefix = false;  // of an instruction that may need a mend of its own
};
constexpr Mend kMends[] = {
    // Tensor copies: DIM, DMASK and VADDR4 are unused (CDNA5 ISA guide, table 61).
    {0xd0310000, ~0x00404001U, 12, {0x00400001, 0x7c000000}},
    // Scaled WMMA: the place of a third source holds a constant (table 97).
    {0xcc350000, 0xffff0000, 8, {0, 0x04000000}, true},
    {0xcc3a0000, 0xffff0000, 8, {0, 0x04000000}, true},
    // v_wmma_f32_32x16x128_f4 has one type of B operand, which OPSEL_HI[2] would select.
    {0xcc880000, 0xffff0000, 8, {0x4000, 0}},
};

/// Returns the size of the instruction at `code` if it changed that, and else 0.
unsigned mend_instruction(std::span<char> code) {
  std::array<std::uint32_t, 2> words{};
  if (code.size() < sizeof words) return 0;
  std::memcpy(words.data(), code.data(), sizeof words);
  for (const Mend& mend : kMends) {
    if ((words[0] & mend.mask) != mend.first_word) continue;
    const std::array mended = {words[0] | mend.bits_to_set[0], words[1] | mend.bits_to_set[1]};
    std::memcpy(code.data(), mended.data(), sizeof mended);
    const std::size_t end = std::min(code.size(), 2 * sizeof words);
    const unsigned rest =
        mend.is_prefix ? mend_instruction(code.first(end).subspan(sizeof words)) : 0;
    return mended != words || rest != 0 ? mend.size + rest : 0;
  }
  return 0;
}

/// Mends the instructions that were printed as `.long`. Returns whether there were any.
bool mend(std::string& bytes, const ElfFile& elf, const SourceFile& disassembly) {
  ElfFile::Section section;
  std::uint64_t mended_until = 0;
  bool changed = false;
  for (unsigned number = 1; number <= disassembly.line_count(); ++number) {
    std::string_view line = trim(disassembly.line(number));
    if (consume_prefix(line, kSectionHeading) && consume_suffix(line, ":")) {
      const auto found = elf.sections.find(line);
      section = found == elf.sections.end() ? ElfFile::Section{} : found->second;
      mended_until = 0;
    }
    const auto word = line.starts_with(".long") ? parse_disassembled(line) : std::nullopt;
    const std::uint64_t offset = word ? word->address - section.address : section.size;
    if (offset >= section.size || offset < mended_until) continue;
    const unsigned size =
        mend_instruction(std::span(bytes).subspan(section.offset + offset, section.size - offset));
    mended_until = offset + size;
    changed |= size != 0;
  }
  return changed;
}

std::string output_of(const std::string& tool, const std::vector<std::string>& arguments,
                      std::string_view bytes, const std::string& name) {
  process::ToolOutput output = run_llvm_tool(tool, arguments, bytes, {name});
  if (!output.succeeded()) {
    throw TextError(
        fmt::format("{} cannot read it: {}", tool, split(trim(output.err), '\n').front()));
  }
  return std::move(output.out);
}

SourcePtr disassemble_code(const std::string& name, std::string bytes, const ElfFile& elf) {
  // What follows an undecoded word is misread too, and may hide another.
  constexpr int kMaxRounds = 8;
  for (int round = 1;; ++round) {
    const auto text = std::make_shared<SourceFile>(
        name, output_of("llvm-objdump", {"-drz", "--mcpu=" + elf.chip, "-"}, bytes, name));
    if (!elf.chip.starts_with("gfx125") || round == kMaxRounds || !mend(bytes, elf, *text))
      return text;
  }
}

/// The fields that the replay depends on, from "Kernel Descriptor" in LLVM's AMDGPUUsage.
void add_descriptor(Translation& translation, const std::string& kernel, std::string_view bytes,
                    std::string_view chip) {
  const Generation& generation = generation_of(chip);
  const auto field = [&](unsigned byte, unsigned bit, unsigned width) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + byte, sizeof word);
    return word >> bit & ((std::uint64_t{1} << width) - 1);
  };
  const auto add = [&](std::string_view directive, std::uint64_t value) {
    translation.add(fmt::format(".amdhsa_{} {}", directive, value));
  };
  translation.add(fmt::format(".amdhsa_kernel \"{}\"", kernel));
  add("group_segment_fixed_size", field(0, 0, 32));
  add("next_free_vgpr", (field(48, 0, 6) + 1) * generation.register_step);
  add("user_sgpr_count", field(52, 1, generation.user_sgpr_bits));
  for (unsigned axis = 0; axis < 3; ++axis) {
    add(fmt::format("system_sgpr_workgroup_id_{}", "xyz"[axis]), field(52, 7 + axis, 1));
  }
  unsigned bit = 0;
  for (const char* const name :
       {"private_segment_buffer", "dispatch_ptr", "queue_ptr", "kernarg_segment_ptr", "dispatch_id",
        "flat_scratch_init", "private_segment_size"}) {
    add(fmt::format("user_sgpr_{}", name), field(56, bit++, 1));
  }
  add("user_sgpr_kernarg_preload_length", field(56, 16, 7));
  add("user_sgpr_kernarg_preload_offset", field(56, 23, 9));
  if (chip.starts_with("gfx9")) {
    add("tg_split", field(44, 16, 1));
  } else if (chip.starts_with("gfx125")) {
    add("named_barrier_count", field(44, 14, 3));
  } else {
    add("wavefront_size32", field(56, 10, 1));
  }
  translation.add(".end_amdhsa_kernel");
}

/// Each of the notes holds a YAML document.
void add_metadata(Translation& translation, const SourceFile& notes) {
  bool in_document = false;
  for (unsigned number = 1; number <= notes.line_count(); ++number) {
    const std::string_view line = notes.line(number);
    const bool is_edge = trim(line) == (in_document ? "..." : "---");
    if (is_edge) translation.add(in_document ? ".end_amdgpu_metadata" : ".amdgpu_metadata");
    if (in_document && !is_edge) translation.add(line);
    in_document = in_document != is_edge;
  }
}

}  // namespace

CodeObject disassemble(const std::string& name, std::string_view bytes) {
  try {
    const ElfFile elf = read_elf(std::string(bytes));
    CodeObject object{disassemble_code(name, std::string(bytes), elf)};
    Translation& translation = object.translation =
        translate_disassembly(*object.disassembly, Functions::declared_by_caller);
    translation.add(fmt::format(".amdgcn_target \"{}\"", elf.chip));
    for (const std::string& function : elf.functions) {
      translation.add(fmt::format(".type \"{}\",@function", function));
    }
    for (const auto& [kernel, descriptor] : elf.descriptors) {
      add_descriptor(translation, kernel, descriptor, elf.chip);
    }
    add_metadata(translation, {name, output_of("llvm-readelf", {"--notes", "-"}, bytes, name)});
    return object;
  } catch (const TextError& error) {
    throw InputError({name}, error.what());
  }
}

}  // namespace inflight::amdgpu
