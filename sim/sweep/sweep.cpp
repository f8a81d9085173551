#include "sweep/sweep.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "launch/request.h"
#include "process/tool.h"
#include "text/output_file.h"

namespace inflight::sweep {
namespace {

namespace fs = std::filesystem;
using OnProgress = std::function<void(const Progress&)>;

void require_file(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path == "-" || fs::is_other(status)) {
    throw InputError({path},
                     "a sweep reads its input once for each point, so it needs a real file");
  }
  if (error) throw InputError({path}, error.message());
}

/// Finds the commonest slips before any time is spent.
void require_plausible(const std::vector<Point>& points) {
  launch::Request request;
  launch::apply_options(request, points.front().job.options);
  for (const Point& point : points) {
    if (point.build.empty()) require_file(point.job.file);
    if (!point.baseline.empty()) require_file(point.baseline);
  }
}

/// One point for each distinct command.
std::vector<const Point*> distinct_builds(const std::vector<Point>& points) {
  std::map<std::string, const Point*> by_file;
  std::map<std::vector<std::string>, const Point*> by_command;
  for (const Point& point : points) {
    if (point.build.empty()) continue;
    if (by_file.emplace(point.job.file, &point).first->second->build != point.build) {
      throw InputError({point.job.file},
                       "different builds would write this one file; give its name the "
                       "placeholders of the build command");
    }
    by_command.emplace(point.build, &point);
  }
  std::vector<const Point*> builds;
  builds.reserve(by_command.size());
  for (const auto& entry : by_command) builds.push_back(entry.second);
  return builds;
}

/// No shell reads the command, but it may end in "> FILE" all the same.
std::string run_build(std::vector<std::string> words, const std::string& folder) {
  if (words.size() < 3 || words[words.size() - 2] != ">")
    return process::output_of({words, folder});
  const fs::path file = fs::path(folder) / words.back();
  words.resize(words.size() - 2);
  write_file(file, process::output_of({words, folder}));
  return {};
}

/// Runs the builds, and returns why each that failed did. None is skipped: only the compiler knows
/// what its output depends on.
std::map<std::vector<std::string>, std::string> build_all(const std::vector<Point>& points,
                                                          const std::string& folder,
                                                          const process::ChildLimits& limits,
                                                          const OnProgress& on_progress) {
  const std::vector<const Point*> builds = distinct_builds(points);
  std::map<std::vector<std::string>, std::string> failures;
  Progress progress{Progress::Stage::building, builds.size()};
  process::run_in_children(
      builds.size(), limits, [&](std::size_t i) { return run_build(builds[i]->build, folder); },
      [&](std::size_t i, const process::Ending& ending) {
        if (ending.way == process::Ending::Way::timed_out) {
          failures[builds[i]->build] = fmt::format("stopped after {} s", limits.seconds);
        } else if (ending.way != process::Ending::Way::returned) {
          failures[builds[i]->build] = ending.text;
        }
        ++progress.done;
        on_progress(progress);
      });
  return failures;
}

/// A fault that every point has is in the study, not in a point.
void require_some_accepted(const std::vector<Row>& rows) {
  const auto all_refused = [&](const auto& result_of) {
    for (const Row& row : rows) {
      if (result_of(row).status != Status::refused) return;
    }
    throw InputError(result_of(rows.front()).where, result_of(rows.front()).message);
  };
  all_refused([](const Row& row) -> const Result& { return row.result; });
  if (!rows.front().baseline) return;
  all_refused([](const Row& row) -> const Result& { return row.baseline->result; });
}

}  // namespace

Answer run_study(const Study& study, const Executor& executor,
                 const process::ChildLimits& build_limits, const OnProgress& on_progress,
                 const OnBuild& on_build) {
  const std::vector<Point> points = points_of(study);
  require_plausible(points);
  for (const Point* point : distinct_builds(points)) on_build(point->build);
  const auto failures = build_all(points, study.build_folder, build_limits, on_progress);

  std::vector<Row> rows;
  rows.reserve(points.size());
  std::vector<Job> jobs;
  std::vector<Result*> places;
  for (const Point& point : points) {
    Row& row = rows.emplace_back(Row{point.job.file, point.file_index, point.values});
    if (const auto failure = failures.find(point.build); failure != failures.end()) {
      row.result = {Status::build_failed, failure->second};
    } else {
      jobs.push_back(point.job);
      places.push_back(&row.result);
    }
    if (point.baseline.empty()) continue;
    jobs.emplace_back(point.job).file = point.baseline;
    places.push_back(&row.baseline.emplace(Baseline{point.baseline}).result);
  }

  Progress progress{Progress::Stage::replaying, jobs.size()};
  executor.run(jobs, [&](std::size_t job, Result result, bool was_saved) {
    *places[job] = std::move(result);
    ++progress.done;
    progress.saved += was_saved ? 1 : 0;
    on_progress(progress);
  });
  require_some_accepted(rows);
  return answer_for(study, std::move(rows));
}

}  // namespace inflight::sweep
