#pragma once

#include <map>

#include "cli/command.h"
#include "report/formats.h"

namespace inflight::cli {

/// The files that a run writes besides its report.
class PictureFiles {
 public:
  std::vector<Flag> flags();
  /// Throws InputError, before any long work, for a file that cannot be written or is the input.
  void open(const std::string& input);
  bool is_empty() const { return paths_.empty(); }
  /// Returns what the user should know about the files.
  std::vector<std::string> draw(const replay::SetOutcome& outcomes);

 private:
  std::map<const report::PictureFormat*, std::string> paths_;
  std::map<const report::PictureFormat*, OutputFile> files_;
  std::uint32_t shown_workgroups_ = 4;
};

}  // namespace inflight::cli
