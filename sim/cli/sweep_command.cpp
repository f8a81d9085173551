#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <optional>
#include <ostream>

#include "cli/command.h"
#include "cli/progress_bar.h"
#include "launch/option_values.h"
#include "report/style.h"
#include "sweep/firmness.h"
#include "sweep/report/formats.h"
#include "sweep/sweep.h"
#include "text/numbers.h"
#include "text/output_file.h"
#include "text/strings.h"

namespace inflight::cli {
namespace {

using Text = const std::string&;

/// A bar for each stage, with the time that is left of it.
class SweepProgress {
 public:
  explicit SweepProgress(const Console& console) : console_(console) {}

  void show(const sweep::Progress& progress) {
    if (!bar_ || progress.stage != latest_.stage) bar_.emplace(console_, progress.total);
    // Saved results take no time, and tell nothing of the rest.
    const std::size_t worked = progress.done - progress.saved;
    const bool is_building = progress.stage == sweep::Progress::Stage::building;
    std::string detail = is_building ? "builds" : "points";
    if (worked > 0) {
      const auto left = (Clock::now() - start_) / worked * (progress.total - progress.done);
      const auto seconds = std::chrono::ceil<std::chrono::seconds>(left).count();
      detail += fmt::format(", {}:{:02} left", seconds / 60, seconds % 60);
    }
    bar_->show(progress.done, detail);
    if (worked == 0 || progress.done == progress.total) start_ = Clock::now();
    latest_ = progress;
  }

  void finish() {
    bar_.reset();
    if (latest_.saved == 0) return;
    console_.err << fmt::format("{} of {} were saved by an earlier sweep\n",
                                with_commas(latest_.saved), counted(latest_.total, "result"));
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Console& console_;
  std::optional<ProgressBar> bar_;
  Clock::time_point start_ = Clock::now();
  sweep::Progress latest_;
};

class SweepCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{"sweep", "Replay a product of values, files or a study, and recommend a depth"};
    usage.most_operands = static_cast<int>(sweep::kMaxPoints);
    for (const auto& flags : {study_flags(), execution_flags(), replay_flags()}) {
      usage.flags.insert(usage.flags.end(), flags.begin(), flags.end());
    }
    usage.flags.push_back(format_flag(format_, {"text", "json", "csv"}));
    usage.flags.push_back(
        {"--html", "FILE", "Write a page with charts", [this](Text path) { html_ = path; }});
    return usage;
  }

  ExitStatus run(const std::vector<std::string>& operands, const Console& console) override {
    if (slurm_task_) {
      sweep::SlurmExecutor::run_task(operands.front(), *slurm_task_, limits_.at_once);
      return ExitStatus::clean;
    }
    const sweep::Study study = study_of(operands);
    std::optional<OutputFile> page = open_page(study, operands);
    const sweep::Store store(results_);
    SweepProgress progress(console);
    sweep::Answer answer = sweep::run_study(
        study, *executor(store), limits_, [&](const sweep::Progress& now) { progress.show(now); },
        [&](const std::vector<std::string>& words) {
          console.err << "build: " << report::printable(launch::join_words(words), SIZE_MAX) << '\n'
                      << std::flush;
        });
    progress.finish();
    if (spread_ > 0)
      sweep::add_firmness(answer, sweep::points_of(study), sweep::LocalExecutor(store, limits_),
                          spread_ / 100);
    store.trim(store_limit_);
    // First, since a reader of the table may close the pipe.
    if (page) {
      page->write(sweep::html_of(answer));
      page->commit();
    }
    console.out << (format_ == "json"  ? sweep::json_of(answer)
                    : format_ == "csv" ? sweep::csv_of(answer)
                                       : sweep::text_of(answer, report::Style(console.colour)));
    return status_of(answer.verdict());
  }

 private:
  std::vector<Flag> study_flags() {
    const auto add_axis = [this](bool follows) {
      return [this, follows](Text text) {
        const auto [name, values] = launch::parse_assignment(text);
        study_.axes.push_back({name, launch::parse_list(values), follows});
      };
    };
    return {
        checked_flag(
            "--vary", "NAME=VALUES",
            "An axis: DEPTH=1..8, memory.latency=400,800, "
            "arg.5=64..512:64, config=gfx1250,h100. {NAME} in a file or option stands for it",
            add_axis(false)),
        checked_flag("--with", "NAME=VALUES",
                     "Values in step with the --vary before, or with the files", add_axis(true)),
        checked_flag("--build", "COMMAND",
                     "Make each point's file; no shell runs it, but it may end in > {file}",
                     [this](Text text) { study_.build = launch::split_words(text); }),
        checked_flag("--spread", "PCT",
                     "Try the recommendation with the config's estimates this far off; 0 for not "
                     "at all (30)",
                     [this](Text text) {
                       constexpr double kWidest = 90;
                       spread_ = sweep::parse_percent(text);
                       if (spread_ > kWidest) throw TextError("expected at most 90");
                     }),
        checked_flag("--baseline", "FILE", "Compare each point with this file",
                     [this](Text text) { study_.baselines.push_back(text); }),
        checked_flag("--fail-slower", "PCT",
                     "Exit with 1 if a point is more than PCT% slower than it",
                     [this](Text text) { study_.fail_slower = sweep::parse_percent(text); })};
  }

  std::vector<Flag> execution_flags() {
    constexpr std::int64_t kMaxJobs = 1000;  // each takes a file descriptor
    return {
        checked_flag(
            "-j,--jobs", "N", "Points at once; by default, one for each core",
            [this](Text text) { limits_.at_once = launch::parse_bounded(text, 1, kMaxJobs); }),
        checked_flag("--timeout", "SECONDS", "The limit for each point or build; 0 for none (3600)",
                     [this](Text text) { limits_.seconds = parse_seconds(text); }),
        checked_flag("--results", "FOLDER", "Where results are saved (~/.cache/inflight)",
                     [this](Text text) { results_ = text; }),
        checked_flag("--results-limit", "BYTES",
                     "Beyond this, the results used longest ago are deleted (256MiB)",
                     [this](Text text) {
                       const std::optional<std::uint64_t> bytes = parse_size(text);
                       if (!bytes) throw TextError("expected a size, such as 1GiB");
                       store_limit_ = *bytes;
                     }),
        checked_flag("--executor", "local|slurm", "Where the points run",
                     [this](Text text) {
                       on_slurm_ = lower_case(text) == "slurm";
                       if (!on_slurm_ && lower_case(text) != "local")
                         throw TextError("expected local or slurm");
                     }),
        checked_flag("--sbatch", "ARGUMENTS", "Further arguments for sbatch, such as a partition",
                     [this](Text text) {
                       std::ranges::move(launch::split_words(text),
                                         std::back_inserter(slurm_.sbatch));
                     }),
        checked_flag("--points-per-task", "N", "Points for each task of the job array (16)",
                     [this](Text text) { slurm_.points_per_task = launch::parse_count(text); }),
        checked_flag("--slurm-task", "N", "What each task of the job array is given; not for users",
                     [this](Text text) { slurm_task_ = launch::parse_count(text, 0); })};
  }

  /// Their values may hold placeholders, so they are read point by point.
  std::vector<Flag> replay_flags() {
    std::vector<Flag> flags;
    for (const launch::RequestOption& option : launch::request_options()) {
      const std::string name(option.flag);
      flags.push_back(checked_flag(name, std::string(option.value), std::string(option.help),
                                   [this, name](Text text) { study_.add_option({name, text}); }));
    }
    return flags;
  }

  static double parse_seconds(Text text) {
    constexpr double kLongest = 1e8;
    const std::optional<double> seconds = parse_real(text);
    if (!seconds || *seconds < 0 || *seconds > kLongest)
      throw TextError("expected a number of seconds");
    return *seconds;
  }

  sweep::Study study_of(const std::vector<std::string>& operands) const {
    sweep::Study study{.files = operands};
    if (std::ranges::any_of(operands, sweep::is_study_file)) {
      if (operands.size() > 1) throw InputError("a study names its own files, so give it alone");
      study = sweep::load_study(operands.front());
    }
    study.overlay(study_);
    return study;
  }

  std::optional<OutputFile> open_page(const sweep::Study& study,
                                      std::vector<std::string> inputs) const {
    if (!html_) return std::nullopt;
    const std::vector<sweep::Point> points = sweep::points_of(study);
    if (points.size() > sweep::kMaxPagePoints) {
      throw InputError(fmt::format("--html: a page holds {} points at most, and the study has {}",
                                   with_commas(sweep::kMaxPagePoints), with_commas(points.size())));
    }
    for (const sweep::Point& point : points)
      inputs.insert(inputs.end(), {point.job.file, point.baseline});
    require_unused(*html_, inputs);
    return OutputFile(*html_);
  }

  std::unique_ptr<sweep::Executor> executor(const sweep::Store& store) const {
    if (on_slurm_) return std::make_unique<sweep::SlurmExecutor>(store, limits_, slurm_);
    if (!slurm_.sbatch.empty()) throw InputError("--sbatch needs --executor slurm");
    return std::make_unique<sweep::LocalExecutor>(store, limits_);
  }

  sweep::Study study_;
  process::ChildLimits limits_{.at_once = process::core_count(), .seconds = 3600};
  std::string results_ = sweep::Store::default_folder();
  std::uint64_t store_limit_ = std::uint64_t{256} << 20;
  double spread_ = 30;
  bool on_slurm_ = false;
  sweep::SlurmOptions slurm_;
  std::optional<std::size_t> slurm_task_;
  std::string format_;
  std::optional<std::string> html_;
};

}  // namespace

std::unique_ptr<Command> sweep_command() { return std::make_unique<SweepCommand>(); }

}  // namespace inflight::cli
