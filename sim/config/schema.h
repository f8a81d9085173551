#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace inflight::config {

constexpr int kFormatVersion = 1;

enum class Type : std::uint8_t {
  text,
  name,  ///< Of a row in another table.
  names,
  choice,
  integer,
  real,
  size,
  rate,  ///< Bytes a cycle, or a figure with "B/s".
  frequency,
};

/// One key that a config may have.
struct Key {
  std::string_view pattern;  ///< A '*' stands for a name that the config chooses.
  Type type = Type::text;
  double least = 0;
  double most = 0;
  std::string_view choices = {};  ///< Separated by '|'.

  bool is_numeric() const { return type >= Type::integer; }
};

std::span<const Key> all_keys();
/// Null if no key matches.
const Key* find_key(std::string_view path);
/// Every key, with each '*' filled in from the same position of `path`.
std::vector<std::string> keys_like(std::string_view path);

}  // namespace inflight::config
