#include "cause/known_file.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>
#include <map>
#include <sstream>

#include "config/yaml_file.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::cause {

namespace {

constexpr std::pair<std::string_view, std::string KnownEntry::*> kFields[] = {
    {"kernel", &KnownEntry::kernel},
    {"edit", &KnownEntry::edit},
    {"about", &KnownEntry::about},
    {"access", &KnownEntry::access},
    {"source", &KnownEntry::source}};

KnownEntry read_entry(const YAML::Node& node, const SourceFile& file) {
  KnownEntry entry{.line = config::location_of(node.Mark(), file).line};
  if (!node.IsMap()) throw InputError(file.at(entry.line), "a cause is a map of keys");
  for (const auto& item : node) {
    const Location where = config::location_of(item.first.Mark(), file);
    const std::string key = lower_case(item.first.Scalar());
    const auto* const field =
        std::ranges::find(kFields, key, [](const auto& pair) { return pair.first; });
    if (field != std::end(kFields)) {
      entry.*field->second = item.second.Scalar();
    } else if (key == "places") {
      entry.places = static_cast<std::size_t>(
          std::max<std::int64_t>(parse_integer(item.second.Scalar()).value_or(0), 0));
      if (entry.places == 0) throw InputError(where, "places: expected a number from 1");
    } else if (key != "reason") {
      throw InputError(where, fmt::format("unknown key '{}'{}", key,
                                          suggestion(key, {"kernel", "edit", "about", "access",
                                                           "source", "places", "reason"})));
    }
  }
  if (entry.kernel.empty() || entry.edit.empty())
    throw InputError(file.at(entry.line), "a cause needs 'kernel' and 'edit'");
  entry.edit = lower_case(entry.edit);
  return entry;
}

std::string text_of(const KnownEntry& entry) {
  YAML::Emitter out;
  out << YAML::BeginSeq << YAML::BeginMap;
  for (const auto& [key, member] : kFields) {
    if (!(entry.*member).empty())
      out << YAML::Key << std::string(key) << YAML::Value << entry.*member;
  }
  out << YAML::Key << "places" << YAML::Value << entry.places << YAML::EndMap << YAML::EndSeq;
  return std::string(out.c_str()) + '\n';
}

}  // namespace

bool KnownEntry::describes(const KnownEntry& cause) const {
  const bool have_sources = !source.empty() && !cause.source.empty();
  return kernel == cause.kernel && edit == cause.edit && about == cause.about &&
         (have_sources ? source == cause.source : access == cause.access);
}

std::vector<KnownEntry> read_known(const SourceFile& file) {
  std::vector<KnownEntry> entries;
  config::read_yaml(file, [&](const YAML::Node& root) {
    std::map<std::string, YAML::Node> keys;
    for (const auto& item : root.IsMap() ? root : YAML::Node())
      keys.emplace(lower_case(item.first.Scalar()), item.second);
    if (keys.size() != 2 || !keys.contains("version") || !keys.contains("causes") ||
        keys["causes"].IsScalar() || keys["causes"].IsMap())
      throw InputError(
          file.at(0),
          "a file of known causes has the keys 'version' and 'causes', which is a list");
    if (keys["version"].Scalar() != std::to_string(kKnownVersion)) {
      throw InputError(config::location_of(keys["version"].Mark(), file),
                       fmt::format("format version '{}'; this release reads {}",
                                   keys["version"].Scalar(), kKnownVersion));
    }
    for (const YAML::Node& node : keys["causes"]) entries.push_back(read_entry(node, file));
  });
  return entries;
}

std::string with_known(const SourceFile& file, const std::vector<KnownEntry>& entries) {
  std::string text(file.bytes());
  if (text.empty())
    text = fmt::format(
        "# Causes of hazards that 'inflight --known' accepts. Each may also have a "
        "'reason'.\nversion: {}\ncauses:\n",
        kKnownVersion);
  const std::vector<KnownEntry> before = read_known(SourceFile(file.name(), text));
  const std::string_view last = before.empty() ? "" : file.line(before.back().line);
  const std::string indent(last.substr(0, last.find_first_not_of(' ')));
  const std::string ending = contains(text, "\r\n") ? "\r\n" : "\n";
  if (!entries.empty() && !text.ends_with('\n')) text += ending;
  for (const KnownEntry& entry : entries) {
    std::istringstream lines(text_of(entry));
    for (std::string line; std::getline(lines, line);) text += indent + line + ending;
  }
  try {
    read_known(SourceFile(file.name(), text));
  } catch (const InputError&) {
    throw InputError(file.at(0),
                     "causes are added at the end, so 'causes' must be the last key, with a '-' "
                     "before each entry");
  }
  return text;
}

}  // namespace inflight::cause
