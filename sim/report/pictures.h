#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replay/outcome.h"
#include "text/output_file.h"

namespace inflight::report {

struct PictureOptions {
  static constexpr std::uint32_t kMaxWorkgroups = 256;

  std::optional<std::string> html;
  std::optional<std::string> timeline;
  std::optional<std::string> stall_csv;
  std::uint32_t workgroups = 4;  ///< How many the timelines show.
};

/// The files that a run writes besides its report.
class Pictures {
 public:
  /// Throws InputError, before any long work, for a file that cannot be written or is the input.
  Pictures(const PictureOptions& options, const std::string& input);

  /// Runs the model once more, to watch it: a run without pictures then pays nothing for them.
  /// Returns what the user should know about the files.
  std::vector<std::string> draw(const replay::Outcome& outcome);

 private:
  void fill(const replay::Outcome& outcome, std::uint32_t workgroups);

  std::optional<OutputFile> html_;
  std::optional<OutputFile> timeline_;
  std::optional<OutputFile> stall_csv_;
  std::uint32_t workgroups_;
};

}  // namespace inflight::report
