#include <fmt/core.h>

#include <ostream>

#include "cli/command.h"
#include "cli/picture_flags.h"
#include "cli/progress_bar.h"
#include "replay/formats.h"
#include "replay/replay.h"
#include "report/json_report.h"
#include "report/text_report.h"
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
    usage.flags = request_flags(request_);
    usage.flags.push_back(format_flag(format_, {"text", "json"}));
    if (timed_) std::ranges::move(picture_flags(pictures_), std::back_inserter(usage.flags));
    return usage;
  }

  ExitStatus run(const std::vector<std::string>& operands, const Console& console) override {
    report::Pictures pictures(pictures_, operands.front());
    replay::Outcome outcome = replay::bind(replay::open_input(operands.front()), request_);
    complete(outcome, console);
    console.out << (format_ == "json"
                        ? report::json_report(outcome)
                        : report::text_report(outcome, report::Style(console.colour)));
    for (const std::string& remark : pictures.draw(outcome))
      console.err << "note: " << remark << '\n';
    return status_of(outcome.result.verdict);
  }

 private:
  void complete(replay::Outcome& outcome, const Console& console) const {
    ProgressBar bar(console, outcome.program->launch().all_workgroups());
    check::Options options = request_.check;
    options.on_progress = [&](std::uint32_t ended, std::uint64_t instructions) {
      bar.show(ended, "checking: " + counted(instructions, "instruction"));
    };
    replay::add_check(outcome, options);
    if (!timed_) return;
    replay::add_timing(outcome, [&](std::uint32_t ended, Cycle cycle) {
      bar.show(ended, "timing: " + counted(cycle, "cycle"));
    });
  }

  report::PictureOptions pictures_;
  bool timed_;
  replay::Request request_;
  std::string format_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<ReplayCommand>(true); }
std::unique_ptr<Command> check_command() { return std::make_unique<ReplayCommand>(false); }

}  // namespace inflight::cli
