#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace inflight::report {

/// Text in aligned columns.
class Table {
 public:
  /// `alignment` has '<' or '>' for each column.
  explicit Table(std::string_view alignment) : alignment_(alignment) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  std::size_t size() const { return rows_.size(); }
  std::vector<std::string> lines() const;
  std::string text() const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

/// Two tables next to each other.
std::string side_by_side(const Table& left, const Table& right);

}  // namespace inflight::report
