#include "sweep/points.h"

#include <fmt/core.h>

#include <filesystem>

#include "config/schema.h"
#include "launch/option_values.h"
#include "launch/request.h"
#include "sweep/placeholders.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::sweep {
namespace {

/// "grid" is --grid, "arg.5" is --arg 5=, and "memory.latency" is --set memory.latency=.
std::optional<Option> option_for(const Axis& axis, const std::string& value) {
  if (axis.is_parameter) return std::nullopt;
  const std::string& name = axis.name;
  const std::size_t dot = name.find('.');
  const bool has_key = dot != std::string::npos;
  const std::string flag = "--" + name.substr(0, dot);
  for (const launch::RequestOption& option : launch::request_options()) {
    if (option.flag != flag || contains(option.value, "=") != has_key) continue;
    return Option{flag, has_key ? name.substr(dot + 1) + "=" + value : value};
  }
  if (has_key || config::find_key(name) != nullptr) return Option{"--set", name + "=" + value};
  return std::nullopt;
}

/// How many steps the files take, and then each axis that does not follow another.
std::vector<std::size_t> extents_of(const Study& study) {
  std::vector<std::size_t> extents = {study.files.size()};
  std::string leader = "the list of files";
  std::size_t points = study.files.size();
  for (const Axis& axis : study.axes) {
    if (axis.name == "file") throw InputError("'file' cannot be varied: name the files instead");
    if (std::ranges::count(study.axes, axis.name, &Axis::name) > 1) {
      throw InputError(fmt::format("'{}' is varied twice", axis.name));
    }
    if (axis.follows) {
      if (axis.values.size() == extents.back()) continue;
      throw InputError(fmt::format("{} has {}, but moves in step with {}, which has {}", axis.name,
                                   counted(axis.values.size(), "value"), leader, extents.back()));
    }
    leader = axis.name;
    extents.push_back(axis.values.size());
    points *= axis.values.size();
    if (points > kMaxPoints) {
      throw InputError(fmt::format("more than the limit of {} points", with_commas(kMaxPoints)));
    }
  }
  return extents;
}

/// Counts on like an odometer. Returns false once it has gone all the way round.
bool advance(std::vector<std::size_t>& steps, const std::vector<std::size_t>& extents) {
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (++steps[i] < extents[i]) return true;
    steps[i] = 0;
  }
  return false;
}

Point point_at(const Study& study, const std::vector<std::size_t>& steps) {
  Point point{.file_index = steps.front()};
  Placeholders placeholders;
  auto step = steps.begin();
  for (const Axis& axis : study.axes) {
    if (!axis.follows) ++step;
    placeholders.define(axis.name, point.values.emplace_back(axis.values[*step]));
  }
  const auto filled = [&](const std::string& pattern) {
    try {
      return placeholders.fill(pattern);
    } catch (const TextError& error) {
      throw InputError(fmt::format("{}: {}", pattern, error.what()));
    }
  };
  Job& job = point.job;
  const auto add = [&](const Option& option) {
    if (option.flag == "@") {
      std::ranges::move(launch::read_words(option.value), std::back_inserter(job.options));
      return;
    }
    job.options.push_back(option.flag);
    if (!option.value.empty()) job.options.push_back(option.value);
  };

  job.file = filled(study.files[point.file_index]);
  if (!study.baselines.empty()) {
    point.baseline = filled(study.baselines[point.file_index % study.baselines.size()]);
  }
  for (const Option& option : study.options) add({option.flag, filled(option.value)});
  if (!study.build.empty()) placeholders.define("file", std::filesystem::absolute(job.file));
  for (const std::string& word : study.build) point.build.push_back(filled(word));

  for (std::size_t i = 0; i < study.axes.size(); ++i) {
    const std::string& name = study.axes[i].name;
    if (const std::optional<Option> option = option_for(study.axes[i], point.values[i])) {
      add(*option);
    } else {
      job.variables.push_back({name, point.values[i], placeholders.was_used(name)});
    }
  }
  return point;
}

}  // namespace

std::vector<Point> points_of(const Study& study) {
  if (study.baselines.size() > 1 && study.baselines.size() != study.files.size()) {
    throw InputError(fmt::format("{} for {}: give one baseline, or one for each file",
                                 counted(study.baselines.size(), "baseline"),
                                 counted(study.files.size(), "file")));
  }
  if (study.fail_slower && study.baselines.empty())
    throw InputError("--fail-slower needs --baseline");
  const std::vector<std::size_t> extents = extents_of(study);
  std::vector<std::size_t> steps(extents.size());
  std::vector<Point> points;
  do {
    points.push_back(point_at(study, steps));
  } while (advance(steps, extents));
  return points;
}

}  // namespace inflight::sweep
