#include "frontend/mosaic/type.h"

#include <fmt/core.h>

#include <optional>

#include "frontend/mosaic/syntax.h"
#include "text/error.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// The width in `i32`, `bf16` or `f8E4M3FN`.
std::optional<unsigned> bits_of(std::string_view element) {
  if (element == "index") return 64;
  if (element.starts_with('!')) return 8;
  for (const std::string_view prefix : {"i", "si", "ui", "f", "bf", "tf"}) {
    std::string_view rest = element;
    if (!consume_prefix(rest, prefix)) continue;
    const auto bits = parse_integer(rest.substr(0, rest.find_first_not_of(kDigits)));
    if (bits && *bits >= 1 && *bits <= 64) return static_cast<unsigned>(*bits);
  }
  return std::nullopt;
}

/// Removes `8x?x` from the front of `text`.
std::vector<std::int64_t> take_shape(std::string_view& text) {
  std::vector<std::int64_t> shape;
  std::int64_t elements = 1;
  while (text.find_first_of("0123456789?") == 0) {
    const std::string_view size = text.substr(0, text.find('x'));
    shape.push_back(size == "?" ? Type::kDynamic : integer_in(size));
    text.remove_prefix(std::min(size.size() + 1, text.size()));
    if (size == "?" || shape.back() == 0) continue;
    if (shape.back() < 0 || shape.back() > Type::kMaxElements / elements) {
      throw TextError("a type has more than the limit of 2^40 elements");
    }
    elements *= shape.back();
  }
  if (shape.size() > Type::kMaxRank) {
    throw TextError(fmt::format("a type has more than the limit of {} dimensions", Type::kMaxRank));
  }
  return shape;
}

}  // namespace

bool Type::is_dynamic() const { return std::ranges::count(shape, kDynamic) > 0; }

std::int64_t Type::elements() const {
  std::int64_t product = 1;
  for (const std::int64_t size : shape) product *= size == kDynamic ? 1 : size;
  return product;
}

bool is_type(std::string_view term) {
  return term.starts_with("memref<") || term.starts_with("vector<") || bits_of(term).has_value();
}

Type parse_type(std::string_view term) {
  Type type{.element = term};
  if (term.starts_with("memref<") || term.starts_with("vector<")) {
    type.kind = term.starts_with("memref") ? Type::Kind::memref : Type::Kind::vector;
    Cursor parts(inside(term));
    type.element = parts.item();
    type.shape = take_shape(type.element);
    if (type.is_memref()) type.space = type.is_semaphore() ? "semaphore_mem" : "vmem";
    while (!parts.at_end()) {
      const std::string_view part = parts.item();
      if (!part.starts_with("#tpu.memory_space")) continue;
      Cursor names(inside(part));
      type.space = names.word();
      if (names.accept(",")) type.core = names.word();
    }
  }
  const std::optional<unsigned> bits = bits_of(type.element);
  if (!bits || (type.is_vector() && type.is_dynamic())) {
    throw TextError(fmt::format("'{}' is not a type that Mosaic uses", term));
  }
  type.bits = *bits;
  return type;
}

}  // namespace inflight::mosaic
