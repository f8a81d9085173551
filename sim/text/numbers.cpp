#include "text/numbers.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "text/strings.h"

namespace inflight {
namespace {

/// A non-negative number, then an optional k, m, g or t, then `unit`.
std::optional<double> parse_scaled(std::string_view text, std::string_view unit, double kilo) {
  const std::string lowered = lower_case(trim(text));
  std::string_view rest = lowered;
  if (!consume_suffix(rest, unit)) return std::nullopt;
  if (consume_suffix(rest, "i")) kilo = 1024;
  const std::size_t prefix =
      rest.empty() ? std::string_view::npos : std::string_view("kmgt").find(rest.back());
  double scale = 1;
  if (prefix != std::string_view::npos) {
    scale = std::pow(kilo, static_cast<double>(prefix + 1));
    rest.remove_suffix(1);
  }
  const std::optional<double> number = parse_real(trim(rest));
  if (!number || *number < 0) return std::nullopt;
  return *number * scale;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  const bool negative = consume_prefix(text, "-");
  if (!negative) consume_prefix(text, "+");
  int base = 10;
  if (consume_prefix(text, "0x") || consume_prefix(text, "0X")) {
    base = 16;
  } else if (consume_prefix(text, "0b")) {
    base = 2;
  }
  std::uint64_t magnitude = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, magnitude, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
}

std::optional<double> parse_real(std::string_view text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  if (const auto plain = parse_integer(trim(text))) {
    return *plain < 0 ? std::nullopt : std::optional<std::uint64_t>(*plain);
  }
  auto bytes = parse_scaled(text, "b", 1024);
  if (!bytes) bytes = parse_scaled(text, "", 1024);
  if (!bytes || *bytes >= 0x1p63 || *bytes != std::floor(*bytes)) return std::nullopt;
  return static_cast<std::uint64_t>(*bytes);
}

std::optional<double> parse_byte_rate(std::string_view text) {
  // "Gb/s" means bits to many readers, so it is refused rather than read eight times too high.
  const std::string_view written = trim(text);
  if (written.ends_with("b/s") && written != lower_case(written)) return std::nullopt;
  return parse_scaled(text, "b/s", 1000);
}

std::optional<double> parse_frequency(std::string_view text) {
  return parse_scaled(text, "hz", 1000);
}

std::string format_size(std::uint64_t bytes) {
  static constexpr std::string_view kUnits[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < std::size(kUnits); ++unit) value /= 1024;
  return fmt::format("{:.{}f} {}", value, value == std::floor(value) ? 0 : 1, kUnits[unit]);
}

std::string with_commas(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

}  // namespace inflight
