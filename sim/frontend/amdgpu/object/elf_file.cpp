#include "frontend/amdgpu/object/elf_file.h"

#include <fmt/core.h>
#include <gelf.h>

#include <cstring>
#include <memory>

#include "text/error.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

void read_symbols(Elf* elf, Elf_Scn* table, std::size_t names, std::string_view bytes,
                  ElfFile& file) {
  Elf_Data* const data = elf_getdata(table, nullptr);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    const char* const text = elf_strptr(elf, names, symbol.st_name);
    GElf_Shdr section;
    if (text == nullptr || symbol.st_shndx == SHN_UNDEF ||
        gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &section) == nullptr) {
      continue;
    }
    std::string_view name = text;
    if (name.find_first_of("\"\r\n") != std::string_view::npos) fail_damaged();
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC) file.functions.emplace_back(name);
    if (!consume_suffix(name, ".kd")) continue;
    file.descriptors[std::string(name)] = slice_of(
        bytes, section.sh_offset + symbol.st_value - section.sh_addr, ElfFile::kDescriptorBytes);
  }
}

}  // namespace

void fail_damaged() { throw TextError("the code object is damaged or cut short"); }

std::string_view slice_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) fail_damaged();
  return bytes.substr(offset, size);
}

bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

/// From EF_AMDGPU_MACH, in LLVM's AMDGPUUsage.
std::string chip_of(std::string_view bytes) {
  Elf64_Ehdr header;
  std::memcpy(&header, slice_of(bytes, 0, sizeof header).data(), sizeof header);
  if (header.e_machine != EM_AMDGPU) return {};
  switch (const unsigned number = header.e_flags & 0xff) {
    case 0x49: return "gfx1250";
    case 0x4c: return "gfx942";
    case 0x4f: return "gfx950";
    case 0x5a: return "gfx1251";
    default: return fmt::format("ELF machine {:#x}", number);
  }
}

std::string section_named(std::string bytes, std::string_view name) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), &elf_end);
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf.get(), &names) != 0) fail_damaged();
  for (Elf_Scn* part = nullptr; (part = elf_nextscn(elf.get(), part)) != nullptr;) {
    GElf_Shdr section;
    if (gelf_getshdr(part, &section) == nullptr) fail_damaged();
    const char* const own = elf_strptr(elf.get(), names, section.sh_name);
    if (own != nullptr && own == name)
      return std::string(slice_of(bytes, section.sh_offset, section.sh_size));
  }
  return {};
}

ElfFile read_elf(std::string bytes) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), &elf_end);
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr) fail_damaged();
  ElfFile file{.chip = chip_of(bytes)};
  if (!file.chip.starts_with("gfx"))
    throw TextError("the code object is not for gfx942, gfx950, gfx1250 or gfx1251, but for " +
                    file.chip);
  for (Elf_Scn* part = nullptr; (part = elf_nextscn(elf.get(), part)) != nullptr;) {
    GElf_Shdr section;
    if (gelf_getshdr(part, &section) == nullptr) fail_damaged();
    if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) {
      read_symbols(elf.get(), part, section.sh_link, bytes, file);
    }
    const char* const name = elf_strptr(elf.get(), header.e_shstrndx, section.sh_name);
    if (name == nullptr || (section.sh_flags & SHF_EXECINSTR) == 0) continue;
    const std::uint64_t size = slice_of(bytes, section.sh_offset, section.sh_size).size();
    file.sections[name] = {section.sh_addr, section.sh_offset, size};
  }
  if (file.sections.empty()) fail_damaged();
  return file;
}

}  // namespace inflight::amdgpu
