#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace inflight::mosaic {

struct Type {
  enum class Kind : std::uint8_t { scalar, vector, memref };
  static constexpr std::int64_t kDynamic = -1;
  static constexpr std::size_t kMaxRank = 10;
  static constexpr std::int64_t kMaxElements = std::int64_t{1} << 40;

  Kind kind = Kind::scalar;
  std::string_view element = "index";
  unsigned bits = 64;  ///< Of an element. A semaphore counts as one byte.
  std::vector<std::int64_t> shape = {};
  std::string_view space = {};  ///< "vmem", "hbm" and so on, for a memref.
  std::string_view core = {};   ///< The kind of core that has it, if that is another.

  bool is_vector() const { return kind == Kind::vector; }
  bool is_memref() const { return kind == Kind::memref; }
  bool is_integer() const { return element.starts_with('i'); }
  bool is_semaphore() const { return element.starts_with("!tpu.") && element.ends_with("aphore"); }
  bool is_regular_semaphore() const { return element == "!tpu.semaphore"; }
  bool is_on_core() const { return space == "vmem" || space == "smem"; }
  bool is_dynamic() const;
  /// A dynamic size counts as 1.
  std::int64_t elements() const;
  std::uint64_t bytes() const { return static_cast<std::uint64_t>(elements() * bits + 7) / 8; }
};

/// Whether a term such as `i32` or `vector<8xf32>` is a type.
bool is_type(std::string_view term);
/// Throws TextError.
Type parse_type(std::string_view term);

}  // namespace inflight::mosaic
