#include "sweep/file_labels.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "text/numbers.h"

namespace inflight::sweep {
namespace {

using Texts = std::vector<std::string>;

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

std::size_t distinct(const Texts& texts) { return std::set(texts.begin(), texts.end()).size(); }

/// The length of the start that all share.
std::size_t shared_start(const Texts& texts) {
  const auto [least, most] = std::ranges::minmax(texts);
  return static_cast<std::size_t>(std::ranges::mismatch(least, most).in1 - least.begin());
}

/// gemm_b2.s and gemm_b10.s are b=2 and b=10.
std::optional<FileLabel> number_in_names(const Texts& files) {
  const std::string& first = files.front();
  std::size_t start = shared_start(files);
  while (start > 0 && is_digit(first[start - 1])) --start;
  FileLabel label;
  Texts ends;
  for (const std::string& file : files) {
    const std::size_t end = std::min(file.find_first_not_of("0123456789", start), file.size());
    label.values.push_back(file.substr(start, end - start));
    ends.push_back(file.substr(end));
    if (!parse_integer(label.values.back())) return std::nullopt;
  }
  if (distinct(ends) > 1) return std::nullopt;

  std::size_t word_end = start;
  if (word_end > 0 && (first[word_end - 1] == '_' || first[word_end - 1] == '-')) --word_end;
  std::size_t word = word_end;
  while (word > 0 && is_letter(first[word - 1])) --word;
  label.column.name = word == word_end ? "number" : first.substr(word, word_end - word);
  return label;
}

/// The paths, less the folders that all share.
Texts short_names(Texts files) {
  const std::size_t slash = files.front().substr(0, shared_start(files)).rfind('/');
  for (std::string& file : files) file.erase(0, slash + 1);  // nothing, if there is no slash
  return files;
}

/// Each fact that every file has, with values that are not all the same. A file that could not be
/// read gets empty labels, and does not cost the others theirs.
std::vector<FileLabel> differing_facts(std::size_t files, const std::vector<Row>& rows) {
  std::map<std::string, Texts> facts;
  const auto note = [&](const std::string& name, std::size_t file, const std::string& value) {
    Texts& values = facts.try_emplace(name, files).first->second;
    if (values[file].empty()) values[file] = value;
  };
  std::set<std::size_t> read;
  for (const Row& row : rows) {
    if (row.result.config.empty()) continue;
    read.insert(row.file_index);
    note("config", row.file_index, row.result.config);
    note("kernel", row.file_index, row.result.kernel);
    for (const auto& [name, value] : row.result.facts) note(name, row.file_index, value);
  }
  std::vector<FileLabel> labels;
  for (const auto& [name, values] : facts) {
    std::set<std::string> known;
    for (const std::size_t file : read) known.insert(values[file]);
    if (known.size() > 1 && !known.contains("")) {
      const Column column{name};
      labels.push_back({column, values});
    }
  }
  return labels;
}

bool tell_apart(const std::vector<FileLabel>& labels, std::size_t files) {
  Texts joined(files);
  for (const FileLabel& label : labels) {
    for (std::size_t file = 0; file < files; ++file) joined[file] += label.values[file] + '\n';
  }
  return distinct(joined) == files;
}

}  // namespace

std::vector<FileLabel> label_files(const Texts& files, const std::vector<Row>& rows) {
  if (files.size() < 2) return {};
  std::vector<FileLabel> labels = differing_facts(files.size(), rows);
  const bool has_options = std::ranges::any_of(labels, [](const FileLabel& label) {
    return label.column.name != "config" && label.column.name != "kernel";
  });
  if (!has_options) {
    // A kernel's name often carries the same number as its file's.
    if (const std::optional<FileLabel> number = number_in_names(files)) {
      for (FileLabel& label : labels) label.column.follows = label.column.name == "kernel";
      labels.insert(labels.begin(), *number);
    }
  }
  const bool any_unread = std::ranges::any_of(
      labels, [](const FileLabel& label) { return std::ranges::count(label.values, "") > 0; });
  if (any_unread || !tell_apart(labels, files.size())) {
    const Column column{.name = "file", .follows = has_options};
    labels.push_back({column, short_names(files)});
  }
  return labels;
}

}  // namespace inflight::sweep
