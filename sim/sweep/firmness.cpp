#include "sweep/firmness.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "config/schema.h"
#include "replay/replay.h"
#include "sweep/knee.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::sweep {

namespace {

/// A value of the config that nobody has published or measured.
struct Estimate {
  std::string path;
  double number = 0;
  std::string unit;
  const config::Key* key = nullptr;
  /// 1 if more of it calls for a deeper pipeline, and -1 if less does.
  int lean = 1;

  std::string moved(double share) const {
    double value = number * (1 + lean * share);
    if (unit.empty()) value = std::clamp(value, key->least, key->most);
    if (key->type == config::Type::integer) return std::to_string(std::llround(value));
    return fmt::format("{:.4g}{}", value, unit);
  }
};

/// Slow memory needs more in flight, and so does anything that uses data up faster.
int lean_of(std::string_view path) {
  if (path.ends_with("bandwidth") || contains(path, ".flops.")) return 1;
  if (!path.ends_with("latency") && !path.ends_with("cycles")) return 0;
  return path.starts_with("pipes.") || path.starts_with("sync.") || path.starts_with("unit.") ? -1
                                                                                              : 1;
}

std::vector<Estimate> estimates_for(const Job& job, const std::string& chip) {
  launch::Request request;
  launch::apply_options(request, job.options);
  std::vector<Estimate> estimates;
  const config::Settings settings = replay::settings_for(request, chip);
  for (const config::Setting& setting : settings.all()) {
    std::string_view unit = setting.value;
    const std::optional<double> number = parse_real(take_word(unit));
    if (!is_one_of(setting.basis, {"estimated", "fitted"}) || setting.is_override ||
        !(number > 0) || lean_of(setting.path) == 0)
      continue;
    estimates.push_back({setting.path, *number, unit.empty() ? "" : " " + std::string(trim(unit)),
                         config::find_key(setting.path), lean_of(setting.path)});
  }
  std::ranges::stable_partition(
      estimates, [](const Estimate& estimate) { return estimate.path == "memory.latency"; });
  return estimates;
}

/// Replays a knee and its neighbours on other chips.
class Trial {
 public:
  Trial(const Answer& answer, const Knee& knee, std::span<const Point> points,
        const Executor& executor)
      : answer_(answer), knee_(knee), points_(points), executor_(executor) {
    std::vector<std::size_t> series;
    for (std::size_t i = 0; i < answer.rows.size(); ++i) {
      if (answer.rows[i].series == answer.rows[*knee.row].series &&
          answer.rows[i].result.is_fully_checked())
        series.push_back(i);
    }
    std::ranges::sort(series, {}, [&](std::size_t i) {
      return magnitude_of(answer.rows[i].values[knee.column]);
    });
    const auto own = std::ranges::find(series, *knee.row);
    rows_.assign(own - (own != series.begin() ? 1 : 0), own + (own + 1 != series.end() ? 2 : 1));
    // The knee is measured against the fastest.
    const std::size_t best =
        std::ranges::max(series, {}, [&](std::size_t i) { return answer.rows[i].speedup; });
    if (std::ranges::count(rows_, best) == 0) rows_.push_back(best);
  }

  bool is_worthwhile() const {
    constexpr std::uint64_t kMostInstructions = 10'000'000;
    return rows_.size() > 1 && answer_.rows[*knee_.row].result.instructions <= kMostInstructions;
  }

  /// "4 if memory.latency is above 1300, which is an estimate", or nothing if the knee stays.
  std::string alternative(std::span<const Estimate> estimates, double share) const {
    const std::optional<std::string> other = knee_with(estimates, share);
    if (!other) return {};
    while (estimates.size() > 1) {
      const std::size_t half =
          estimates.front().path == "memory.latency" ? 1 : estimates.size() / 2;
      if (knee_with(estimates.first(half), share)) {
        estimates = estimates.first(half);
      } else if (knee_with(estimates.subspan(half), share)) {
        estimates = estimates.subspan(half);
      } else {
        return *other + " if several of the config's estimates are off together";
      }
    }
    constexpr int kHalvings = 3;
    double firm = 0;
    for (int i = 0; i < kHalvings; ++i) {
      const double middle = (firm + share) / 2;
      (knee_with(estimates, middle) ? share : firm) = middle;
    }
    const Estimate& culprit = estimates.front();
    return fmt::format("{} if {} is {} or {}, which is an estimate",
                       knee_with(estimates, share).value_or(*other), culprit.path,
                       culprit.moved(share), culprit.lean * share > 0 ? "more" : "less");
  }

 private:
  /// The knee's value, if it is another.
  std::optional<std::string> knee_with(std::span<const Estimate> estimates, double share) const {
    Answer moved{.columns = answer_.columns};
    std::vector<Job> jobs;
    std::vector<std::size_t> all;
    for (const std::size_t row : rows_) {
      all.push_back(moved.rows.size());
      moved.rows.push_back(answer_.rows[row]);
      Job& job = jobs.emplace_back(points_[row].job);
      for (const Estimate& estimate : estimates)
        job.options.insert(job.options.end(),
                           {"--set", estimate.path + "=" + estimate.moved(share)});
    }
    executor_.run(jobs, [&](std::size_t job, Result result, bool /*was_saved*/) {
      if (!result.is_timed()) throw TextError(result.explanation());
      moved.rows[job].result = std::move(result);
    });
    const std::optional<std::size_t> row = find_knee(moved, knee_.column, {}, all).row;
    if (!row || rows_[*row] == knee_.row) return std::nullopt;
    return moved.rows[*row].values[knee_.column];
  }

  const Answer& answer_;
  const Knee& knee_;
  std::span<const Point> points_;
  const Executor& executor_;
  std::vector<std::size_t> rows_;
};

void try_knee(Knee& knee, const Answer& answer, std::span<const Point> points,
              const Executor& executor, double spread) try {
  const Trial trial(answer, knee, points, executor);
  const Row& row = answer.rows[*knee.row];
  const std::vector<Estimate> estimates = estimates_for(points[*knee.row].job, row.result.config);
  if (estimates.empty() || !trial.is_worthwhile()) return;
  std::vector<std::string> others = {trial.alternative(estimates, spread),
                                     trial.alternative(estimates, -spread)};
  std::erase(others, "");
  knee.is_firm = others.empty();
  knee.firmness = fmt::format("With the config's estimates moved by up to {:g}%: {}{}",
                              100 * spread, answer.assignment(row, knee.column),
                              others.empty() ? " still" : ", or " + join(others, ", or "));
} catch (const TextError& error) {
  knee.firmness = fmt::format("How firm that is could not be tried: {}", error.what());
}

}  // namespace

void add_firmness(Answer& answer, std::span<const Point> points, const Executor& executor,
                  double spread) {
  constexpr std::size_t kMostSeries = 4;
  for (Knee& knee : answer.knees) {
    if (knee.column != answer.depth || !knee.row) continue;
    if (answer.series.size() <= kMostSeries ||
        (answer.winner && answer.rows[*answer.winner].series == answer.rows[*knee.row].series))
      try_knee(knee, answer, points, executor, spread);
  }
}

}  // namespace inflight::sweep
