#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/source_file.h"

namespace inflight::config {

/// One value of a config, as it was written.
struct Setting {
  std::string path;
  std::string value;  ///< A list's items are joined by ", ".
  std::string basis;  ///< "published", "measured", "derived", "fitted", "estimated", or nothing.
  std::string source;
  Location where;
  bool is_override = false;  ///< It is from `--set`.
};

/// A config after `extends:` and `--set`: known keys only, in the order of first mention.
class Settings {
 public:
  static constexpr int kMaxExtends = 16;

  /// Loads a built-in chip by name, or a file.
  static Settings load(const std::string& name_or_path);
  static Settings parse(const SourceFile& file);

  /// Applies "PATH=VALUE".
  void set(std::string_view assignment);

  const std::string& name() const { return name_; }
  const std::vector<Setting>& all() const { return settings_; }
  const Setting* find(std::string_view path) const;
  /// The distinct names that follow `table` and a dot.
  std::vector<std::string> rows(std::string_view table) const;

 private:
  class Loader;
  void put(Setting setting);

  std::string name_;
  std::vector<Setting> settings_;
};

std::vector<std::string> built_in_names();

}  // namespace inflight::config
