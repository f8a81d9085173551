#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/source_file.h"

namespace inflight::trace {

constexpr int kFormatVersion = 1;

/// The trimmed text before any '#' outside double quotes.
std::string_view without_comment(std::string_view line);

/// What can be read from a trace before a chip is chosen: its block structure and its header.
class Outline {
 public:
  static constexpr std::size_t kMaxStatements = 2'000'000;
  static constexpr std::size_t kMaxDepth = 64;

  struct Line {
    unsigned number = 0;
    std::size_t depth = 0;
    std::string_view text;
  };

  explicit Outline(const SourceFile& source);

  const SourceFile& source() const { return source_; }
  /// Never empty. A line is one deeper than the one before exactly if that ends in a colon.
  const std::vector<Line>& lines() const { return lines_; }
  const std::string& chip() const { return chip_; }
  /// Names, and default values as written.
  const std::vector<std::pair<std::string, std::string>>& parameters() const { return parameters_; }

 private:
  std::size_t depth_of(std::string_view indent);
  void read_header(std::string_view text);

  const SourceFile& source_;
  std::vector<Line> lines_;
  std::vector<std::string_view> indents_;  // of the open blocks
  std::string chip_;
  std::vector<std::pair<std::string, std::string>> parameters_;
};

}  // namespace inflight::trace
