#include "config/settings.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "config/built_in_configs.h"
#include "config/schema.h"
#include "config/yaml_file.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::config {
namespace {

SourcePtr open_config(const std::string& name, const Location& asked_at) {
  const std::string file_name = lower_case(name) + ".yaml";
  for (const EmbeddedFile& file : built_in_configs()) {
    if (file.name != file_name) continue;
    return std::make_shared<SourceFile>("configs/" + file_name, std::string(file.bytes));
  }
  const auto path = std::filesystem::path(asked_at.file).parent_path() / name;
  std::error_code unreadable;
  if (!std::filesystem::exists(path, unreadable)) {
    throw InputError(asked_at, fmt::format("no chip or config file '{}'{}", name,
                                           suggestion(name, built_in_names())));
  }
  return read_source(path.string());
}

[[noreturn]] void fail_unknown_key(const Location& where, const std::string& path,
                                   const std::vector<std::string>& valid) {
  throw InputError(where, fmt::format("unknown key '{}'{}", path, suggestion(path, valid)));
}

}  // namespace

/// Lays one file, and first whatever it extends, over the settings.
class Settings::Loader {
 public:
  Loader(Settings& settings, const SourceFile& file, int depth)
      : settings_(settings), file_(file), depth_(depth) {}

  void load() {
    read_yaml(file_, [this](const YAML::Node& root) {
      if (!root.IsMap()) throw InputError({file_.name()}, "a config is a YAML map of keys");
      for (const auto& entry : root) read_header(key_of(entry.first), entry.second);
      read_map(root, "");
    });
  }

 private:
  static constexpr std::size_t kMaxKeys = 2000;

  static std::string key_of(const YAML::Node& key) { return lower_case(key.Scalar()); }
  Location at(const YAML::Node& node) const { return location_of(node.Mark(), file_); }

  void read_header(const std::string& key, const YAML::Node& value) {
    if (key == "version" && value.Scalar() != std::to_string(kFormatVersion)) {
      throw InputError(at(value), fmt::format("config format version '{}'; this release reads {}",
                                              value.Scalar(), kFormatVersion));
    }
    if (key != "extends") return;
    if (!value.IsScalar()) throw InputError(at(value), "'extends' takes one chip or file name");
    if (depth_ == kMaxExtends) {
      throw InputError(
          at(value),
          fmt::format("'extends' goes round in a circle, or more than {} deep", kMaxExtends));
    }
    Loader(settings_, *open_config(value.Scalar(), at(value)), depth_ + 1).load();
    // What was measured of one chip says nothing of another.
    std::erase_if(settings_.settings_,
                  [](const Setting& setting) { return setting.path == "error"; });
  }

  void read_map(const YAML::Node& map, const std::string& prefix) {
    constexpr std::ptrdiff_t kDeepestKey = 4;
    for (const auto& entry : map) {
      const std::string path = prefix + key_of(entry.first);
      if (!seen_.insert(path).second) {
        throw InputError(at(entry.first), fmt::format("'{}' is given twice", path));
      }
      // Aliases let a short file stand for any number of keys.
      if (seen_.size() > kMaxKeys) {
        throw InputError(at(entry.first),
                         fmt::format("more than the limit of {} keys", with_commas(kMaxKeys)));
      }
      if (is_one_of(path, {"version", "extends"})) continue;
      if (find_key(path) != nullptr) {
        read_setting({.path = path, .where = at(entry.first)}, entry.second);
      } else if (entry.second.IsMap() && !entry.second["value"] &&
                 std::ranges::count(path, '.') < kDeepestKey) {
        read_map(entry.second, path + ".");
      } else {
        fail_unknown_key(at(entry.first), path, keys_like(path));
      }
    }
  }

  void read_setting(Setting setting, const YAML::Node& node) {
    if (!node.IsMap()) {
      setting.value = text_of(node, setting);
      settings_.put(std::move(setting));
      return;
    }
    const std::vector<std::string> fields = {"value",   "published", "measured",
                                             "derived", "fitted",    "estimated"};
    for (const auto& entry : node) {
      const std::string field = key_of(entry.first);
      if (std::ranges::find(fields, field) == fields.end()) {
        fail_unknown_key(at(entry.first), field, fields);
      }
      if (field == "value") {
        setting.value = text_of(entry.second, setting);
      } else {
        setting.basis = field;
        setting.source = entry.second.Scalar();
      }
    }
    settings_.put(std::move(setting));
  }

  static std::string text_of(const YAML::Node& node, const Setting& setting) {
    if (!node.IsSequence()) return node.Scalar();
    if (find_key(setting.path)->type != Type::names) {
      throw InputError(setting.where,
                       fmt::format("'{}' takes one value, not a list", setting.path));
    }
    return join(node.as<std::vector<std::string>>());
  }

  Settings& settings_;
  const SourceFile& file_;
  int depth_;
  std::set<std::string> seen_;
};

Settings Settings::load(const std::string& name_or_path) {
  return parse(*open_config(name_or_path, {}));
}

Settings Settings::parse(const SourceFile& file) {
  Settings settings;
  settings.name_ = std::filesystem::path(file.name()).stem().string();
  Loader(settings, file, 0).load();
  return settings;
}

void Settings::set(std::string_view assignment) {
  const Location where{fmt::format("--set {}", assignment)};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw InputError(where, "expected PATH=VALUE");
  const std::string path = lower_case(trim(assignment.substr(0, equals)));

  // A misspelt row must not quietly become a new one.
  const Key* key = find_key(path);
  const std::vector<std::string_view> parts = split(path, '.');
  const bool names_new_row = key != nullptr && contains(key->pattern, "*") &&
                             std::ranges::count(rows(parts[0]), parts[1]) == 0;
  if (key == nullptr || names_new_row) {
    std::vector<std::string> valid;
    valid.reserve(settings_.size());
    for (const Setting& setting : settings_) valid.push_back(setting.path);
    fail_unknown_key(where, path, valid);
  }
  put({path, std::string(trim(assignment.substr(equals + 1))), "", "set on the command line", where,
       true});
}

const Setting* Settings::find(std::string_view path) const {
  const auto found = std::ranges::find(settings_, path, &Setting::path);
  return found == settings_.end() ? nullptr : &*found;
}

std::vector<std::string> Settings::rows(std::string_view table) const {
  std::vector<std::string> names;
  for (const Setting& setting : settings_) {
    std::string_view rest = setting.path;
    if (!consume_prefix(rest, table) || !consume_prefix(rest, ".")) continue;
    const std::string_view name = rest.substr(0, rest.find('.'));
    if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
  }
  return names;
}

void Settings::put(Setting setting) {
  if (setting.value.empty()) {
    throw InputError(setting.where, fmt::format("'{}' has no value", setting.path));
  }
  const auto found = std::ranges::find(settings_, setting.path, &Setting::path);
  if (found == settings_.end()) {
    settings_.push_back(std::move(setting));
  } else {
    *found = std::move(setting);
  }
}

std::vector<std::string> built_in_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : built_in_configs()) {
    names.push_back(std::filesystem::path(file.name).stem().string());
  }
  return names;
}

}  // namespace inflight::config
