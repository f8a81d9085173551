#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "text/error.h"

namespace inflight {

/// A text file, split into lines.
class SourceFile {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{512} << 20;

  SourceFile(std::string name, std::string bytes);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  const std::string& name() const { return name_; }
  std::string_view bytes() const { return bytes_; }
  /// Everything after the byte-order mark, if there is one.
  std::string_view text() const { return text_; }
  unsigned line_count() const { return static_cast<unsigned>(lines_.size()); }
  /// Line `number`, from 1, without its line ending.
  std::string_view line(unsigned number) const { return lines_[number - 1]; }
  Location at(unsigned line) const { return {name_, line}; }

 private:
  std::string name_;
  std::string bytes_;
  std::string_view text_;
  std::vector<std::string_view> lines_;
};

using SourcePtr = std::shared_ptr<const SourceFile>;

/// The bytes of a file; "-" is standard input.
std::string read_bytes(const std::string& path);
SourcePtr read_source(const std::string& path);

}  // namespace inflight
