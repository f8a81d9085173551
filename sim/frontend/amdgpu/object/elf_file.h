#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace inflight::amdgpu {

/// What the sections and symbols of an AMDGPU ELF file say.
struct ElfFile {
  static constexpr std::size_t kDescriptorBytes = 64;

  struct Section {
    std::uint64_t address = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  std::string chip;
  std::map<std::string, Section, std::less<>> sections;
  std::vector<std::string> functions;
  /// The bytes of each kernel's descriptor, by the kernel's name.
  std::map<std::string, std::string> descriptors;
};

[[noreturn]] void fail_damaged();
/// Throws TextError unless the bytes have that part.
std::string_view slice_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size);

bool is_elf(std::string_view bytes);
/// Empty if the ELF file is for some other machine than an AMD GPU. Throws TextError.
std::string chip_of(std::string_view bytes);
/// The contents of a section of any ELF file. Empty if it has none of that name. Throws TextError.
std::string section_named(std::string bytes, std::string_view name);
/// Throws TextError.
ElfFile read_elf(std::string bytes);

}  // namespace inflight::amdgpu
