#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "config/settings.h"

namespace inflight::config {

/// Reads settings as the types, and within the ranges, that the schema gives their keys. A value
/// that is missing or does not suit throws InputError at its line.
class TypedSettings {
 public:
  /// Operations are kept in 64-bit sets, and every table is indexed by one byte.
  static constexpr std::size_t kMaxRows = 64;

  explicit TypedSettings(const Settings& settings) : settings_(settings) {}

  const Settings& settings() const { return settings_; }
  bool has(const std::string& path) const { return settings_.find(path) != nullptr; }
  bool has_section(std::string_view name) const { return !settings_.rows(name).empty(); }
  /// Each row's name and path.
  std::vector<std::pair<std::string, std::string>> rows(const std::string& table) const;

  const std::string& text(const std::string& path) const { return require(path).value; }
  std::string text_or(const std::string& path, const std::string& fallback) const {
    return has(path) ? text(path) : fallback;
  }
  /// Whether a key that offers choices is given, and as this one.
  bool is(const std::string& path, std::string_view choice) const;

  /// Rates are in bytes a cycle.
  double number(const std::string& path) const;
  double number_or(const std::string& path, double fallback) const {
    return has(path) ? number(path) : fallback;
  }
  std::uint64_t size(const std::string& path) const {
    return static_cast<std::uint64_t>(number(path));
  }
  std::uint32_t count(const std::string& path) const {
    return static_cast<std::uint32_t>(number(path));
  }
  std::optional<std::uint32_t> optional_count(const std::string& path) const {
    return has(path) ? std::optional(count(path)) : std::nullopt;
  }
  std::uint32_t count_or(const std::string& path, std::uint32_t fallback) const {
    return optional_count(path).value_or(fallback);
  }

  [[noreturn]] void fail(const std::string& path, const std::string& cause) const;

  /// Whether its value has been asked for.
  bool was_read(const std::string& path) const { return read_.contains(path); }

 private:
  const Setting& require(const std::string& path) const;
  double parse(const std::string& path) const;

  const Settings& settings_;
  mutable std::set<std::string> read_;
};

}  // namespace inflight::config
