#include "report/table.h"

#include <fmt/core.h>

#include <algorithm>

namespace inflight::report {

std::vector<std::string> Table::lines() const {
  std::vector<std::size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::vector<std::string> lines;
  for (const auto& row : rows_) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += alignment_[i] == '<' ? fmt::format("{:<{}}  ", row[i], widths[i])
                                   : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::string Table::text() const {
  std::string text;
  for (const std::string& line : lines()) text += line + '\n';
  return text;
}

std::string side_by_side(const Table& left, const Table& right) {
  std::vector<std::string> lefts = left.lines();
  std::vector<std::string> rights = right.lines();
  lefts.resize(std::max(lefts.size(), rights.size()));
  rights.resize(lefts.size());
  Table both("<<<");
  for (std::size_t i = 0; i < lefts.size(); ++i) both.add({lefts[i], " ", rights[i]});
  return both.text();
}

}  // namespace inflight::report
