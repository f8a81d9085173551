#include "frontend/ptx/ptxas/cubin.h"

#include <gelf.h>
#include <cstring>
#include <memory>

#include "text/error.h"

namespace inflight::ptx {

namespace {

/// An entry of the section .nv.info. Those with a size are followed by that many bytes.
struct Attribute {
  static constexpr std::uint8_t kHasSize = 4;
  static constexpr std::uint8_t kFrameSize = 0x11;
  static constexpr std::uint8_t kRegisterCount = 0x2f;

  std::uint8_t format;
  std::uint8_t kind;
  std::uint16_t size;
};

struct SymbolValue {
  std::uint32_t symbol;
  std::uint32_t value;
};

template <typename Record>
Record take_record(std::string_view& bytes) {
  if (bytes.size() < sizeof(Record)) throw TextError("its .nv.info section is cut short");
  Record record{};
  std::memcpy(&record, bytes.data(), sizeof(Record));
  bytes.remove_prefix(sizeof(Record));
  return record;
}

Elf_Scn* require_section(Elf* elf, std::string_view wanted) {
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  GElf_Shdr header;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    const char* const name = gelf_getshdr(section, &header) != nullptr
                                 ? elf_strptr(elf, names, header.sh_name)
                                 : nullptr;
    if (name != nullptr && name == wanted && elf_getdata(section, nullptr) != nullptr)
      return section;
  }
  throw TextError("it is no cubin: it has no section " + std::string(wanted));
}

}  // namespace

std::map<std::string, Allocation, std::less<>> read_cubin(std::string bytes) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  const Elf_Data* const info = elf_getdata(require_section(elf.get(), ".nv.info"), nullptr);
  Elf_Scn* const symbols = require_section(elf.get(), ".symtab");
  const auto name_of = [&](std::uint32_t index) {
    GElf_Shdr header;
    GElf_Sym symbol;
    const char* const name =
        gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(index), &symbol) != nullptr
            ? elf_strptr(elf.get(), gelf_getshdr(symbols, &header)->sh_link, symbol.st_name)
            : nullptr;
    if (name == nullptr) throw TextError("its .nv.info section names a symbol that it lacks");
    return name;
  };

  std::map<std::string, Allocation, std::less<>> kernels;
  for (std::string_view rest(static_cast<const char*>(info->d_buf),
                             info->d_buf != nullptr ? info->d_size : 0);
       !rest.empty();) {
    const auto attribute = take_record<Attribute>(rest);
    if (attribute.format != Attribute::kHasSize) continue;
    std::string_view payload = rest.substr(0, attribute.size);
    rest.remove_prefix(payload.size());
    if (attribute.kind != Attribute::kFrameSize && attribute.kind != Attribute::kRegisterCount)
      continue;
    const auto [symbol, value] = take_record<SymbolValue>(payload);
    Allocation& allocation = kernels[name_of(symbol)];
    (attribute.kind == Attribute::kFrameSize ? allocation.frame_bytes : allocation.registers) =
        value;
  }
  return kernels;
}

}  // namespace inflight::ptx
