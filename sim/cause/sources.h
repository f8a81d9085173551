#pragma once

#include <map>
#include <string>
#include <vector>

#include "op/program.h"
#include "text/source_file.h"

namespace inflight::cause {

/// A line of the user's own source.
struct SourceLine {
  /// Where the file was found or, if it was not, what the compiler called it.
  std::string path;
  unsigned line = 0;
  std::string text;  ///< Empty if the file was not found.

  std::string place() const { return path + ":" + std::to_string(line); }
  auto operator<=>(const SourceLine&) const = default;
};

/// Finds the lines that an input was compiled from.
class Sources {
 public:
  explicit Sources(const Program& program) : program_(program) {}

  const Program& program() const { return program_; }
  /// The user's line and then its callers. The frames of installed libraries are left out, unless
  /// there are no others.
  const std::vector<SourceLine>& of(unsigned line) const;

 private:
  SourcePtr find(const std::string& path) const;

  const Program& program_;
  mutable std::map<unsigned, std::vector<SourceLine>> lines_;
  mutable std::map<std::string, SourcePtr> files_;
};

}  // namespace inflight::cause
