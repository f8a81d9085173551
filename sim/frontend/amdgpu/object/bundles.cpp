// The layouts are in clang's ClangOffloadBundler document.

#include "frontend/amdgpu/object/bundles.h"

#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <cstring>

#include "frontend/amdgpu/object/elf_file.h"
#include "text/error.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";
constexpr std::uint64_t kLargestBundle = std::uint64_t{2} << 30;

/// Reads a header's fields in turn.
struct HeaderReader {
  std::string_view text(std::uint64_t size) {
    return slice_of(bytes, (position += size) - size, size);
  }
  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, text(size).data(), size);
    return value;
  }

  std::string_view bytes;
  std::uint64_t position = 0;
};

// Each of these returns the size of the bundle, which other bytes may follow.

std::uint64_t read_bundle(std::string_view bytes, std::vector<std::string>& objects) {
  HeaderReader fields{bytes, kBundleMagic.size()};
  std::uint64_t end = 0;
  for (std::uint64_t left = fields.number(8); left > 0; --left) {
    const std::uint64_t offset = fields.number(8);
    const std::string_view object = slice_of(bytes, offset, fields.number(8));
    if (contains(fields.text(fields.number(8)), "amdgcn") && is_elf(object))
      objects.emplace_back(object);
    end = std::max(end, offset + object.size());
  }
  return std::max(end, fields.position);
}

std::uint64_t read_compressed(std::string_view bytes, std::vector<std::string>& objects) {
  HeaderReader fields{bytes, kCompressedMagic.size()};
  const std::uint64_t version = fields.number(2);
  const bool is_zlib = fields.number(2) == 0;
  if (version < 2 || version > 3)
    throw TextError(
        fmt::format("this compressed bundle has version {}, and 2 and 3 are read", version));
  const std::uint64_t whole = fields.number(version == 2 ? 4 : 8);
  const std::uint64_t size = fields.number(version == 2 ? 4 : 8);
  fields.text(8);  // a hash
  const std::string_view packed = fields.text(whole - fields.position);
  if (size > kLargestBundle)
    throw TextError(
        fmt::format("a bundle is larger than the limit of {}", format_size(kLargestBundle)));

  std::string bundle(size, '\0');
  uLongf made = size;
  if (!is_zlib) {
    made = ZSTD_decompress(bundle.data(), size, packed.data(), packed.size());
  } else if (uncompress(reinterpret_cast<Bytef*>(bundle.data()), &made,
                        reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK) {
    fail_damaged();
  }
  if (made != size || !bundle.starts_with(kBundleMagic)) fail_damaged();
  read_bundle(bundle, objects);
  return whole;
}

}  // namespace

bool is_binary(std::string_view bytes) {
  return is_elf(bytes) || bytes.starts_with(kBundleMagic) ||
         (bytes.starts_with(kCompressedMagic) && bytes.find('\0') != std::string_view::npos);
}

std::vector<std::string> code_objects_in(std::string_view bytes) {
  if (is_elf(bytes) && !chip_of(bytes).empty()) return {std::string(bytes)};
  std::vector<std::string> objects;
  // A linker sets the bundles of its inputs one after another, with zeros between.
  const std::string section =
      is_elf(bytes) ? section_named(std::string(bytes), ".hip_fatbin") : std::string(bytes);
  for (std::string_view rest = section;
       rest.starts_with(kBundleMagic) || rest.starts_with(kCompressedMagic);) {
    rest.remove_prefix(rest.starts_with(kBundleMagic) ? read_bundle(rest, objects)
                                                      : read_compressed(rest, objects));
    rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
  }
  if (objects.empty())
    throw TextError("the file holds no code for an AMD GPU; for NVIDIA, give the PTX");
  return objects;
}

}  // namespace inflight::amdgpu
