#include "report/pictures.h"

#include <fmt/core.h>

#include "process/child_process.h"
#include "profile/tracer.h"
#include "replay/timed_pass.h"
#include "report/perfetto.h"
#include "report/run_page.h"
#include "report/stall_csv.h"
#include "text/numbers.h"

namespace inflight::report {

Pictures::Pictures(const PictureOptions& options, const std::string& input)
    : workgroups_(options.workgroups) {
  std::vector<std::string> taken = {input};
  const auto open = [&](const std::optional<std::string>& path, std::optional<OutputFile>& file) {
    if (!path) return;
    require_unused(*path, taken);
    taken.push_back(*path);
    file.emplace(*path);
  };
  open(options.html, html_);
  open(options.timeline, timeline_);
  open(options.stall_csv, stall_csv_);
}

std::vector<std::string> Pictures::draw(const replay::Outcome& outcome) {
  std::vector<std::string> remarks;
  if (!outcome.profile && (timeline_ || stall_csv_)) {
    remarks.emplace_back(
        "the kernel did not run to its end, so no timeline or stall CSV is written");
    timeline_.reset();
    stall_csv_.reset();
  }
  if (!html_ && !timeline_ && !stall_csv_) return remarks;

  const std::uint32_t all = outcome.program->launch().all_workgroups();
  if (timeline_ && all > workgroups_) {
    remarks.push_back(
        fmt::format("the timeline has the first {} of {} workgroups; "
                    "--show-workgroups adds more",
                    workgroups_, with_commas(all)));
  }
  process::run_in_child([&] {
    fill(outcome, std::min(all, workgroups_));
    return std::string();
  });
  for (std::optional<OutputFile>* const file : {&html_, &timeline_, &stall_csv_}) {
    if (*file) (*file)->commit();
  }
  return remarks;
}

void Pictures::fill(const replay::Outcome& outcome, std::uint32_t workgroups) {
  const Program& program = *outcome.program;
  const std::uint32_t waves = program.launch().waves;
  profile::Excerpt excerpt;
  std::optional<PerfettoWriter> perfetto;
  std::vector<profile::Timeline*> timelines;
  if (html_) timelines.push_back(&excerpt);
  if (timeline_) timelines.push_back(&perfetto.emplace(outcome, workgroups, *timeline_));

  profile::Tracer tracer(*outcome.machine, waves, workgroups * waves, timelines);
  profile::LineTally tally(*outcome.machine, program.source().line_count(), waves,
                           workgroups * waves);
  if (outcome.profile) {
    replay::watch_timed_pass(program, *outcome.machine, tracer, [&](WaveIndex wave, const Op& op) {
      tracer.add(wave, op);
      tally.add(wave, op);
    });
  }

  if (perfetto) perfetto->finish();
  if (html_) {
    html_->write(run_page(outcome, tally, excerpt));
    html_->flush();
  }
  if (stall_csv_) {
    stall_csv_->write(stall_csv(outcome, tally));
    stall_csv_->flush();
  }
}

}  // namespace inflight::report
