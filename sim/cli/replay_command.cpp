#include <ostream>

#include <fmt/format.h>
#include "cause/diagnosis.h"
#include "cli/command.h"
#include "cli/known_causes.h"
#include "cli/picture_files.h"
#include "cli/progress_bar.h"
#include "fix/mend.h"
#include "replay/formats.h"
#include "replay/replay.h"
#include "report/formats.h"
#include "report/json_report.h"
#include "text/strings.h"

namespace inflight::cli {
namespace {

/// `check`, and `run`, which adds the timed pass.
class ReplayCommand final : public Command {
 public:
  explicit ReplayCommand(bool timed) : timed_(timed) {}

  Usage usage() override {
    Usage usage = timed_ ? Usage{"run", "Report cycles, stalls and findings"}
                         : Usage{"check", "Report findings and wait advice only"};
    usage.flags = launch_flags(set_);
    usage.flags.push_back(format_flag(format_, names_of(report::formats())));
    usage.flags.push_back({"--waits", "", "List every wait, with its advice and what it guards",
                           [this](const std::string& /*value*/) { detail_.every_wait = true; }});
    usage.flags.push_back({"--findings", "", "List every finding, in place of their causes",
                           [this](const std::string& /*value*/) { detail_.every_finding = true; }});
    usage.flags.push_back({"--json", "FILE", "Write the JSON report too",
                           [this](const std::string& path) { json_path_ = path; }});
    std::ranges::move(known_.flags(), std::back_inserter(usage.flags));
    if (timed_) {
      usage.flags.push_back({"--advise", "", "Also time the program with its waits loosened",
                             [this](const std::string& /*value*/) { advises_ = true; }});
      std::ranges::move(pictures_.flags(), std::back_inserter(usage.flags));
    }
    return usage;
  }

  ExitStatus run(const std::vector<std::string>& operands, const Console& console) override {
    const replay::Examine examine = [&](replay::Outcome& outcome, const check::Options& options) {
      const replay::Outcome bound = outcome;
      complete(outcome, options, console);
      cause::diagnose(outcome, options);
      known_.apply(outcome, bound, options);
    };
    // A picture draws every cycle, and must agree with the report.
    set_.request.exact |= !pictures_.is_empty();
    std::optional<OutputFile> json;
    if (json_path_) {
      require_unused(*json_path_, {operands.front()});
      json.emplace(*json_path_);
    }
    known_.open(operands.front());
    pictures_.open(operands.front());
    const std::shared_ptr<const Input> input = replay::open_input(operands.front());
    const replay::SetOutcome outcomes = advises_ ? fix::replay_with_savings(input, set_, examine)
                                                 : replay::replay_set(input, set_, examine);
    // First, since a reader of the report may close the pipe.
    if (json) {
      json->write(report::json_report(outcomes));
      json->commit();
    }
    std::vector<std::string> remarks = pictures_.draw(outcomes);
    std::ranges::move(known_.conclude(), std::back_inserter(remarks));
    console.out << std::ranges::find(report::formats(), format_, &report::Format::name)
                       ->write(outcomes,
                               {report::Style(console.colour), detail_, INFLIGHT_VERSION});
    for (const std::string& remark : remarks)
      console.err << "note: " << report::printable(remark, SIZE_MAX) << '\n';
    return status_of(cause::verdict_beyond_known(outcomes.whole.result));
  }

 private:
  void complete(replay::Outcome& outcome, check::Options options, const Console& console) const {
    ProgressBar bar(console, outcome.program->launch().all_workgroups());
    options.on_progress = [&](std::uint32_t ended, std::uint64_t instructions) {
      bar.show(ended, "checking: " + counted(instructions, "instruction"));
    };
    options.on_search = [&](std::size_t replays, std::size_t turns) {
      bar.show(0, fmt::format("searching: {}, {} to try", counted(replays, "replay"),
                              counted(turns, "turn")));
    };
    if (!timed_) return replay::add_check(outcome, options);
    replay::add_check_and_timing(outcome, options, [&](std::uint32_t ended, Cycle cycle) {
      bar.show(ended, "timing: " + counted(cycle, "cycle"));
    });
  }

  bool timed_;
  report::Detail detail_;
  bool advises_ = false;
  launch::LaunchSet set_;
  PictureFiles pictures_;
  KnownCauses known_;
  std::optional<std::string> json_path_;
  std::string format_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<ReplayCommand>(true); }
std::unique_ptr<Command> check_command() { return std::make_unique<ReplayCommand>(false); }

}  // namespace inflight::cli
