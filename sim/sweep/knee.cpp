#include "sweep/knee.h"

#include <fmt/core.h>

#include <algorithm>

#include <map>
#include "text/strings.h"

namespace inflight::sweep {
namespace {

/// A loss below this may be no more than the longer prologue.
constexpr double kNoticeableLoss = 0.01;

double magnitude(const Row& row, std::size_t column) { return *magnitude_of(row.values[column]); }

struct Reason {
  std::string limit;
  std::string explanation;
};

/// Weighs a knee against the points beyond it.
class Inquiry {
 public:
  Inquiry(const Answer& answer, const Knee& knee, std::span<const std::size_t> rows)
      : answer_(answer), column_(knee.column), knee_(answer.rows[*knee.row]) {
    for (const std::size_t index : rows) {
      const Row& row = answer.rows[index];
      if (magnitude_of(row.values[column_]) > magnitude(knee_, column_)) beyond_.push_back(&row);
    }
    std::ranges::stable_sort(beyond_, {}, [&](const Row* row) { return magnitude(*row, column_); });
  }

  Reason reason() const {
    const Row* const next = beyond_.empty() ? nullptr : beyond_.front();
    if (next != nullptr && loses_occupancy(*next)) return {"occupancy", occupancy_lost(*next)};
    Reason reason = first_limit(next);
    for (const Row* const row : beyond_) {
      if (!loses_occupancy(*row)) continue;
      reason.explanation += ". " + occupancy_lost(*row);
      break;
    }
    return reason;
  }

 private:
  Reason first_limit(const Row* next) const {
    if (const auto saturated = saturation(knee_)) return *saturated;
    if (next == nullptr) return {"untried", "Nothing larger was tried, and it may still pay"};
    const std::string name = answer_.assignment(*next, column_);
    if (next->result.status == Status::does_not_fit) return {"capacity", name + " does not fit"};
    if (!next->result.unchecked.empty()) return {"verdict", name + " was not fully checked"};
    if (next->result.status != Status::clean) {
      return {"verdict", fmt::format("{} is not clean: {}", name, name_of(next->result.status))};
    }
    if (const auto saturated = saturation(*next)) return *saturated;
    return what_is_left(*next);
  }

  /// A resource that is busy nearly all the time.
  std::optional<Reason> saturation(const Row& row) const {
    std::string_view bound = row.result.bound;
    for (const std::string limit : {"compute", "bandwidth"}) {
      if (!consume_prefix(bound, limit + ": ")) continue;
      return Reason{limit, fmt::format("{} is the limit: {} at {}",
                                       limit == "compute" ? "Compute" : "Bandwidth", bound,
                                       answer_.assignment(row, column_))};
    }
    return std::nullopt;
  }

  Reason what_is_left(const Row& next) const {
    const Result& result = next.result;
    const double gain = speedup_of(result, knee_.result) - 1;
    std::string text = fmt::format("{} is {:.1f}% {}", answer_.assignment(next, column_),
                                   100 * std::abs(gain), gain < 0 ? "slower" : "faster");
    const auto largest =
        std::ranges::max_element(result.stalls, {}, [](const auto& stall) { return stall.second; });
    if (largest != result.stalls.end()) {
      text += fmt::format(", and its largest stall is {} ({:.0f}% of wave time)", largest->first,
                          100 * result.share_of(largest->first));
      if (largest->first.ends_with("_full")) return {"queue", "No more fits in flight: " + text};
    }
    if (gain < -Knee::kTolerance) return {"slower", text};
    const bool buffers_more = result.on_chip_bytes > knee_.result.on_chip_bytes;
    if (!buffers_more && !answer_.columns[column_].is_depth()) return {"flat", text};
    return {"latency", "Latency is hidden, as far as depth hides it: " + text};
  }

  bool loses_occupancy(const Row& row) const {
    return row.result.is_timed() && row.result.resident < knee_.result.resident &&
           speedup_of(knee_.result, row.result) > 1 + kNoticeableLoss;
  }

  std::string occupancy_lost(const Row& row) const {
    return fmt::format(
        "Occupancy is lost at {}: a unit holds {}, not {} (limited by {}), and it is "
        "{:.1f}% slower",
        answer_.assignment(row, column_), counted(row.result.resident, "workgroup"),
        knee_.result.resident, row.result.occupancy_limit,
        100 * (speedup_of(knee_.result, row.result) - 1));
  }

  const Answer& answer_;
  std::size_t column_;
  const Row& knee_;
  std::vector<const Row*> beyond_;
};

std::optional<std::size_t> knee_row(const Answer& answer, std::size_t column,
                                    std::span<const std::size_t> rows) {
  std::vector<std::size_t> candidates(rows.begin(), rows.end());
  std::erase_if(candidates,
                [&](std::size_t row) { return !answer.rows[row].result.is_fully_checked(); });
  if (candidates.empty()) return std::nullopt;
  const Result& yardstick = answer.rows[candidates.front()].result;
  const auto cost = [&](std::size_t row) { return speedup_of(yardstick, answer.rows[row].result); };
  const double best = cost(std::ranges::min(candidates, {}, cost));
  std::erase_if(candidates,
                [&](std::size_t row) { return cost(row) > best * (1 + Knee::kTolerance); });
  return std::ranges::min(candidates, {}, [&](std::size_t row) {
    return std::pair(magnitude(answer.rows[row], column), cost(row));
  });
}

}  // namespace

bool changes_nothing(const Answer& answer, std::size_t column, std::span<const std::size_t> rows) {
  std::map<std::vector<std::string>, const Row*> first_by_others;
  bool was_varied = false;
  for (const std::size_t index : rows) {
    const Row& row = answer.rows[index];
    std::vector<std::string> others;
    for (std::size_t i = 0; i < answer.columns.size(); ++i) {
      if (i != column && !answer.columns[i].follows) others.push_back(row.values[i]);
    }
    const Row& first = *first_by_others.try_emplace(others, &row).first->second;
    if (!first.result.is_same_as(row.result)) return false;
    was_varied |= row.result.is_timed() && first.values[column] != row.values[column];
  }
  return was_varied;
}

Knee find_knee(const Answer& answer, std::size_t column, std::string among,
               std::span<const std::size_t> rows) {
  Knee knee{column, std::move(among), knee_row(answer, column, rows)};
  const auto is_clean = [&](std::size_t row) {
    return answer.rows[row].result.status == Status::clean;
  };
  if (!knee.row) {
    knee.limit = "verdict";
    knee.explanation =
        std::ranges::any_of(rows, is_clean) ? "no point was fully checked" : "no point is clean";
  } else if (changes_nothing(answer, column, rows)) {
    knee.row.reset();
    knee.limit = "unused";
    knee.explanation = "it changed nothing";
  }
  return knee;
}

void explain(Knee& knee, const Answer& answer, std::span<const std::size_t> rows) {
  Reason reason = Inquiry(answer, knee, rows).reason();
  knee.limit = std::move(reason.limit);
  knee.explanation = std::move(reason.explanation);
}

}  // namespace inflight::sweep
