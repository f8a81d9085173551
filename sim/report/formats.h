#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "profile/line_tally.h"
#include "profile/timeline.h"
#include "replay/set_outcome.h"
#include "report/style.h"
#include "report/text_report.h"
#include "text/output_file.h"

namespace inflight::report {

struct Presentation {
  Style style;
  Detail detail;
  std::string_view version;  ///< The program's.
};

/// A form of the report, for `--format`.
struct Format {
  std::string_view name;
  std::string (*write)(const replay::SetOutcome&, const Presentation&);
};

/// A file that is drawn from the model's events.
struct Picture {
  std::shared_ptr<profile::Timeline> timeline;  ///< Null if it needs none.
  std::function<void(const profile::LineTally&)> finish = {};
  std::function<void(std::string_view)> vcd =
      {};  ///< Set if it is the dump of the model's signals.
};

struct PictureFormat {
  std::string_view flag;
  std::string_view help;
  bool needs_timing;
  Picture (*begin)(const replay::SetOutcome&, std::uint32_t shown_workgroups, OutputFile&);
};

std::span<const Format> formats();
std::span<const PictureFormat> picture_formats();

// Each is defined in the file of its name.

/// The causes as a SARIF 2.1.0 log, for code scanning.
std::string sarif_report(const replay::SetOutcome& outcomes, const Presentation& presentation);
/// The listing with its stalls and findings and, if the outcome was timed, the timeline.
Picture run_page(const replay::SetOutcome& outcomes, std::uint32_t shown_workgroups,
                 OutputFile& file);
Picture perfetto(const replay::SetOutcome& outcomes, std::uint32_t shown_workgroups,
                 OutputFile& file);
/// A record for each line that ran, under the column names of rocprofv3's thread trace.
Picture stall_csv(const replay::SetOutcome& outcomes, std::uint32_t shown_workgroups,
                  OutputFile& file);

}  // namespace inflight::report
