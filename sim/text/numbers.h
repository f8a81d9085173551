#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace inflight {

/// Decimal, 0x or 0b, with an optional sign. Values up to 2^64 - 1 wrap to negative.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// "65536", "0x10000", "64KiB", "64 KB", "1.5 MiB". KB, MB and GB are powers of 1024 here, as they
/// are on every data sheet that gives the size of a memory.
std::optional<std::uint64_t> parse_size(std::string_view text);
/// "1.2 TB/s", in bytes a second. KB, MB, GB and TB are powers of 1000 here.
std::optional<double> parse_byte_rate(std::string_view text);
/// "2.4 GHz", in hertz.
std::optional<double> parse_frequency(std::string_view text);

/// "512 B", "16 KiB", "1.5 MiB".
std::string format_size(std::uint64_t bytes);
/// "1,234,567".
std::string with_commas(std::uint64_t number);

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return divide_up(value, step) * step;
}

}  // namespace inflight
