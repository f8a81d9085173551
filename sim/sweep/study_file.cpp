#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "config/settings.h"
#include "config/yaml_file.h"
#include "launch/option_values.h"
#include "launch/request.h"
#include "sweep/study.h"
#include "text/strings.h"

namespace inflight::sweep {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> items_of(const YAML::Node& node) {
  std::vector<std::string> items;
  if (node.IsScalar()) items.push_back(node.Scalar());
  if (node.IsSequence()) {
    for (const YAML::Node& item : node) items.push_back(item.Scalar());
  }
  if (items.empty() || std::ranges::count(items, "") > 0) {
    throw TextError("expected a value or a list of values; quote any that holds '{'");
  }
  return items;
}

/// A line to be split as a shell would, or a list of words.
std::vector<std::string> words_of(const YAML::Node& node) {
  return node.IsScalar() ? launch::split_words(node.Scalar()) : items_of(node);
}

class StudyReader {
 public:
  explicit StudyReader(const SourceFile& file)
      : file_(file), folder_(fs::path(file.name()).parent_path()) {}

  Study read(const YAML::Node& root) {
    if (!root.IsMap()) throw InputError(file_.at(0), "a study is a YAML map of keys");
    for_each_key(root, [&](const std::string& key, const YAML::Node& value) {
      read_key(lower_case(key), value);
    });
    for (const char* const key : {"version", "files"}) {
      if (seen_.contains(key)) continue;
      throw InputError(file_.at(0), fmt::format("a study needs '{}'", key));
    }
    study_.axes.insert(study_.axes.begin(), with_files_.begin(), with_files_.end());
    return std::move(study_);
  }

 private:
  template <typename Visit>
  void for_each_key(const YAML::Node& map, const Visit& visit) const {
    if (!map.IsMap()) throw TextError("expected a map of names and their values");
    for (const auto& entry : map) {
      read_at(config::location_of(entry.first.Mark(), file_),
              [&] { visit(entry.first.Scalar(), entry.second); });
    }
  }

  void read_key(const std::string& key, const YAML::Node& value) {
    if (!seen_.insert(key).second) throw TextError(fmt::format("'{}' is given twice", key));
    if (key == "version") {
      if (value.Scalar() == std::to_string(kStudyVersion)) return;
      throw TextError(fmt::format("study format version '{}'; this release reads {}",
                                  value.Scalar(), kStudyVersion));
    }
    if (key == "files" || key == "baseline") {
      for (const std::string& name : items_of(value)) {
        (key == "files" ? study_.files : study_.baselines).push_back(located(name));
      }
    } else if (key == "vary") {
      read_axes(value);
    } else if (key == "with") {
      for_each_key(value, [&](const std::string& name, const YAML::Node& values) {
        with_files_.push_back(axis_of(name, values, true));
      });
    } else if (key == "options") {
      read_options(words_of(value));
    } else if (key == "build") {
      study_.build = words_of(value);
      study_.build_folder = folder_;
    } else if (key == "fail_slower") {
      study_.fail_slower = parse_percent(value.Scalar());
    } else {
      throw TextError(fmt::format("unknown key '{}'{}", key,
                                  suggestion(key, {"version", "files", "baseline", "vary", "with",
                                                   "options", "build", "fail_slower"})));
    }
  }

  /// A map of axes, or a list of maps in each of which the axes move in step.
  void read_axes(const YAML::Node& node) {
    const auto read_map = [&](const YAML::Node& map, bool in_step) {
      const std::size_t first = study_.axes.size();
      for_each_key(map, [&](const std::string& name, const YAML::Node& values) {
        study_.axes.push_back(axis_of(name, values, in_step && study_.axes.size() > first));
      });
    };
    if (!node.IsSequence()) return read_map(node, false);
    for (const YAML::Node& map : node) read_map(map, true);
  }

  Axis axis_of(const std::string& name, const YAML::Node& node, bool follows) const {
    Axis axis{name, {}, follows};
    for (const std::string& item : items_of(node)) {
      // A list's item may hold commas, as a grid does.
      const bool is_whole = node.IsSequence() && !contains(item, "..");
      for (const std::string& value : is_whole ? std::vector{item} : launch::parse_list(item)) {
        axis.values.push_back(name == "config" ? located_config(value) : value);
      }
    }
    return axis;
  }

  void read_options(const std::vector<std::string>& words) {
    for (Option& option : launch::pair_options(words)) {
      if (option.flag == "@") option.value = located(option.value);
      if (option.flag == "--config") option.value = located_config(option.value);
      if (const std::size_t mark = option.value.find("=@"); mark != std::string::npos) {
        option.value = option.value.substr(0, mark + 2) + located(option.value.substr(mark + 2));
      }
      study_.add_option(std::move(option));
    }
  }

  std::string located(const std::string& path) const { return (folder_ / path).lexically_normal(); }

  std::string located_config(const std::string& name) const {
    const bool is_chip = std::ranges::count(config::built_in_names(), lower_case(name)) > 0;
    return is_chip ? name : located(name);
  }

  const SourceFile& file_;
  fs::path folder_;
  Study study_;
  std::vector<Axis> with_files_;
  std::set<std::string> seen_;
};

}  // namespace

bool is_study_file(const std::string& path) {
  return is_one_of(lower_case(fs::path(path).extension().string()), {".yaml", ".yml"});
}

Study load_study(const std::string& path) {
  const SourcePtr file = read_source(path);
  Study study;
  config::read_yaml(*file, [&](const YAML::Node& root) { study = StudyReader(*file).read(root); });
  return study;
}

}  // namespace inflight::sweep
