#pragma once

#include <optional>

#include "cause/known.h"
#include "cli/command.h"

namespace inflight::cli {

/// `--known` and `--write-known`.
class KnownCauses {
 public:
  std::vector<Flag> flags();
  /// Reads the file. Throws InputError, before any long work, if it cannot be used.
  void open(const std::string& input);
  void apply(replay::Outcome& outcome, const replay::Outcome& bound, const check::Options& options);
  /// Writes the file, if that was asked for, and returns what the user should know about it.
  std::vector<std::string> conclude() const;

 private:
  std::string path_;
  bool writes_ = false;
  SourcePtr file_;
  std::optional<cause::Known> known_;
};

}  // namespace inflight::cli
