#include "sweep/answer.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <limits>
#include <numeric>
#include "sweep/file_labels.h"
#include "sweep/knee.h"
#include "text/strings.h"

namespace inflight::sweep {
namespace {

void add_columns(const Study& study, Answer& answer) {
  for (const Axis& axis : study.axes) answer.columns.push_back({axis.name, false, axis.follows});
  std::vector<FileLabel> labels = label_files(study.files, answer.rows);
  std::ranges::reverse(labels);
  for (FileLabel& label : labels) {
    if (std::ranges::count(answer.columns, label.column.name, &Column::name) > 0) continue;
    answer.columns.insert(answer.columns.begin(), label.column);
    for (Row& row : answer.rows)
      row.values.insert(row.values.begin(), label.values[row.file_index]);
  }
  for (std::size_t i = 0; i < answer.columns.size(); ++i) {
    answer.columns[i].is_numeric = std::ranges::all_of(answer.rows, [&](const Row& row) {
      return row.values[i].empty() || magnitude_of(row.values[i]);
    });
  }
}

std::optional<std::size_t> depth_column(const std::vector<Column>& columns) {
  std::optional<std::size_t> first;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].is_numeric || columns[i].follows) continue;
    if (columns[i].is_depth()) return i;
    if (!first) first = i;
  }
  return first;
}

struct Group {
  std::string name;
  std::vector<std::size_t> rows;
};

/// The rows, by their values in the leading columns that `separates` picks.
template <typename Separates>
std::vector<Group> groups_of(const Answer& answer, const Separates& separates) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> by_name;
  for (std::size_t row = 0; row < answer.rows.size(); ++row) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < answer.columns.size(); ++i) {
      if (answer.columns[i].follows || !separates(i)) continue;
      parts.push_back(answer.assignment(answer.rows[row], i));
    }
    const auto [entry, is_new] = by_name.emplace(join(parts), groups.size());
    if (is_new) groups.push_back({entry->first});
    groups[entry->second].rows.push_back(row);
  }
  return groups;
}

void add_series(Answer& answer) {
  const auto separates = [&](std::size_t column) { return answer.depth && column != answer.depth; };
  for (const Group& group : groups_of(answer, separates)) {
    const Result* first = nullptr;
    for (const std::size_t index : group.rows) {
      Row& row = answer.rows[index];
      row.series = answer.series.size();
      if (!row.result.is_timed()) continue;
      if (first == nullptr) first = &row.result;
      row.speedup = speedup_of(row.result, *first);
    }
    answer.series.push_back(group.name);
    if (!answer.depth) continue;
    Knee knee = find_knee(answer, *answer.depth, group.name, group.rows);
    if (knee.row) {
      answer.rows[*knee.row].is_recommended = true;
      explain(knee, answer, group.rows);
    }
    answer.knees.push_back(std::move(knee));
  }
}

void add_other_knees(Answer& answer) {
  const auto groups =
      groups_of(answer, [&](std::size_t i) { return !answer.columns[i].is_numeric; });
  for (std::size_t i = 0; i < answer.columns.size(); ++i) {
    if (!answer.columns[i].is_numeric || answer.columns[i].follows || i == answer.depth) continue;
    for (const Group& group : groups) {
      answer.knees.push_back(find_knee(answer, i, group.name, group.rows));
    }
  }
}

void compare_with_baselines(Answer& answer) {
  for (Row& row : answer.rows) {
    if (!row.baseline) continue;
    Baseline& baseline = *row.baseline;
    if (!baseline.result.is_timed()) continue;
    if (row.result.is_timed()) {
      baseline.change_percent = 100 * (speedup_of(baseline.result, row.result) - 1);
    }
    const bool no_longer_fits = row.result.status == Status::does_not_fit;
    baseline.fails_gate =
        answer.fail_slower && (no_longer_fits || baseline.change_percent > answer.fail_slower);
  }
}

void add_winner(Answer& answer, std::size_t files) {
  if (answer.rows.size() < 2 || (files < 2 && answer.depth && answer.series.size() < 2)) return;
  const auto cost = [&](const Row& row) {
    if (!row.result.is_fully_checked()) return std::numeric_limits<double>::infinity();
    return row.result.fills_chip ? row.result.seconds / row.result.workgroups
                                 : row.result.kernel_seconds;
  };
  const auto best = std::ranges::min_element(answer.rows, {}, cost);
  if (best->result.is_fully_checked()) answer.winner = best - answer.rows.begin();
}

void add_notes(Answer& answer) {
  std::vector<std::size_t> all(answer.rows.size());
  std::iota(all.begin(), all.end(), 0);
  for (std::size_t i = 0; i < answer.columns.size(); ++i) {
    if (answer.columns[i].follows || !changes_nothing(answer, i, all)) continue;
    answer.notes.push_back(
        answer.columns[i].name +
        " changed nothing: every value gave the very same result, so the input may not use it");
  }
  std::set<std::string> seen;
  for (const Row& row : answer.rows) {
    for (const std::string& note : row.result.notes) {
      if (seen.insert(note).second) answer.notes.push_back(note);
    }
  }
  if (!answer.full_grids_differ()) return;
  answer.notes.insert(answer.notes.begin(),
                      "the full grid is not the same at every point, so speed-up compares the time "
                      "for each workgroup");
}

}  // namespace

bool Column::is_depth() const {
  const std::string lowered = lower_case(name);
  if (lowered.starts_with("engines.")) return false;  // a queue's depth is not the pipeline's
  return contains(lowered, "depth") || contains(lowered, "stage") || contains(lowered, "buf");
}

check::Verdict Answer::verdict() const {
  bool any_timed = false;
  bool any_unanswered = false;
  for (const Row& row : rows) {
    const Status status = row.result.status;
    if (status == Status::hazard || status == Status::deadlock) return check::Verdict::hazard;
    if (row.baseline && row.baseline->fails_gate) return check::Verdict::hazard;
    any_timed |= row.result.is_timed();
    any_unanswered |= status != Status::clean && status != Status::does_not_fit;
    // A gate must not pass for want of something to compare with.
    any_unanswered |= fail_slower && row.result.is_timed() && !row.baseline->change_percent;
  }
  return any_timed && !any_unanswered ? check::Verdict::clean : check::Verdict::incomplete;
}

std::string_view Answer::outcome() const {
  const auto is_faulty = [](const Row& row) {
    return row.result.status == Status::hazard || row.result.status == Status::deadlock;
  };
  return verdict() == check::Verdict::hazard && std::ranges::none_of(rows, is_faulty)
             ? "slower"
             : check::name_of(verdict());
}

bool Answer::full_grids_differ() const {
  std::set<std::uint32_t> grids;
  for (const Row& row : rows) {
    if (row.result.fills_chip && row.result.is_timed()) grids.insert(row.result.workgroups);
  }
  return grids.size() > 1;
}

std::vector<std::string> Answer::stall_causes() const {
  std::map<std::string, Cycle> totals;
  for (const Row& row : rows) {
    for (const auto& [cause, cycles] : row.result.stalls) totals[cause] += cycles;
    if (!row.baseline) continue;
    for (const auto& [cause, cycles] : row.baseline->result.stalls) totals[cause] += cycles;
  }
  std::vector<std::string> causes;
  causes.reserve(totals.size());
  for (const auto& entry : totals) causes.push_back(entry.first);
  std::ranges::stable_sort(causes, std::greater(),
                           [&](const std::string& cause) { return totals[cause]; });
  return causes;
}

std::vector<std::string> Answer::warnings() const {
  std::vector<std::pair<std::string, std::vector<const Row*>>> found;
  std::map<std::string, std::size_t> places;
  for (const Row& row : rows) {
    for (const std::string& warning : row.result.warnings) {
      const auto [place, is_new] = places.try_emplace(warning, found.size());
      if (is_new) found.emplace_back().first = warning;
      found[place->second].second.push_back(&row);
    }
  }
  std::vector<std::string> texts;
  for (const auto& [warning, points] : found) {
    std::vector<std::string> values;
    values.reserve(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i)
      values.push_back(assignment(*points.front(), i));
    const std::string others =
        points.size() > 1 ? " and " + counted(points.size() - 1, "more point") : "";
    texts.push_back(
        fmt::format("at {}: {}",
                    points.size() == rows.size() ? "every point" : join(values) + others, warning));
  }
  return texts;
}

std::string Answer::assignment(const Row& row, std::size_t column) const {
  return columns[column].name + "=" + row.values[column];
}

Answer answer_for(const Study& study, std::vector<Row> rows) {
  Answer answer{.rows = std::move(rows), .fail_slower = study.fail_slower};
  add_columns(study, answer);
  answer.depth = depth_column(answer.columns);
  add_series(answer);
  add_other_knees(answer);
  compare_with_baselines(answer);
  add_notes(answer);
  add_winner(answer, study.files.size());
  return answer;
}

}  // namespace inflight::sweep
