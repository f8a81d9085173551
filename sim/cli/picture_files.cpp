#include "cli/picture_files.h"

#include <fmt/format.h>

#include "launch/option_values.h"
#include "process/child_process.h"
#include "replay/timed_pass.h"
#include "text/numbers.h"

namespace inflight::cli {

std::vector<Flag> PictureFiles::flags() {
  constexpr std::int64_t kMaxShown = 256;
  std::vector<Flag> flags;
  for (const report::PictureFormat& format : report::picture_formats()) {
    flags.push_back({std::string(format.flag), "FILE", std::string(format.help),
                     [this, &format](const std::string& path) { paths_[&format] = path; }});
  }
  flags.push_back(checked_flag("--show-workgroups", "N",
                               "How many workgroups the timelines show (4)",
                               [this](const std::string& count) {
                                 shown_workgroups_ = launch::parse_bounded(count, 1, kMaxShown);
                               }));
  return flags;
}

void PictureFiles::open(const std::string& input) {
  std::vector<std::string> taken = {input};
  for (const auto& [format, path] : paths_) {
    require_unused(path, taken);
    files_.try_emplace(format, taken.emplace_back(path));
  }
}

std::vector<std::string> PictureFiles::draw(const replay::SetOutcome& outcomes) {
  const replay::Outcome& outcome = outcomes.whole;
  std::vector<std::string> remarks;
  if (!outcome.profile &&
      std::erase_if(files_, [](const auto& file) { return file.first->needs_timing; }) > 0) {
    remarks.emplace_back(
        "the kernel did not run to its end, so no timeline, stall CSV or VCD is written");
  }
  if (files_.empty()) return remarks;
  const std::uint32_t all = outcome.program->launch().all_workgroups();
  const std::uint32_t shown = std::min(all, shown_workgroups_);
  if (shown < all &&
      std::ranges::any_of(
          files_, [](const auto& file) { return file.first->begin == report::perfetto; })) {
    remarks.push_back(
        fmt::format("the timeline has the first {} of {} workgroups; --show-workgroups adds more",
                    shown, with_commas(all)));
  }
  process::run_in_child([&] {
    std::vector<report::Picture> pictures;
    std::vector<profile::Timeline*> timelines;
    model::VcdSink vcd;
    for (auto& [format, file] : files_) {
      const report::Picture& picture = pictures.emplace_back(format->begin(outcomes, shown, file));
      if (picture.timeline) timelines.push_back(picture.timeline.get());
      if (picture.vcd) vcd = picture.vcd;
    }
    const profile::LineTally tally = replay::watch_timed_pass(outcome, shown, timelines, vcd);
    for (const report::Picture& picture : pictures) {
      if (picture.finish) picture.finish(tally);
    }
    for (auto& [format, file] : files_) file.flush();
    return std::string();
  });
  for (auto& [format, file] : files_) file.commit();
  return remarks;
}

}  // namespace inflight::cli
