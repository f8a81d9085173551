#include <fmt/core.h>

#include <algorithm>

#include "report/table.h"
#include "sweep/report/formats.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::sweep {
namespace {

using report::percent;
using report::printable;
using report::Table;
using Cells = std::vector<std::string>;

constexpr std::size_t kMaxRows = 256;
constexpr std::size_t kMaxKnees = 16;
constexpr std::size_t kMaxNotes = 8;
constexpr std::size_t kStallColumns = 3;
constexpr std::size_t kMaxSentence = 400;

void append(Cells& cells, const Cells& more) {
  cells.insert(cells.end(), more.begin(), more.end());
}

/// A table whose rows start with the values of a point, and end with left-aligned text.
class PointTable {
 public:
  PointTable(const Answer& answer, const Cells& headings)
      : width_(1 + answer.columns.size() + headings.size()), table_(alignment(answer, headings)) {
    Cells cells = {""};
    for (const Column& column : answer.columns) cells.push_back(printable(column.name));
    append(cells, headings);
    table_.add(cells);
  }

  void add(const Row& row, std::string_view mark, const Cells& figures, const std::string& last) {
    if (table_.size() > kMaxRows) return;
    Cells cells = {std::string(mark)};
    for (const std::string& value : row.values) cells.push_back(printable(value));
    append(cells, figures);
    cells.resize(width_ - 1, "-");
    cells.push_back(last);
    table_.add(cells);
  }

  std::string text() const { return table_.text(); }

 private:
  static std::string alignment(const Answer& answer, const Cells& headings) {
    std::string marks = "<";
    for (const Column& column : answer.columns) marks += column.is_numeric ? '>' : '<';
    return marks + std::string(headings.size() - 1, '>') + '<';
  }

  std::size_t width_;
  Table table_;
};

Cells figures_of(const Row& row, const Cells& causes, bool with_grid) {
  const Result& result = row.result;
  if (!result.has_verdict()) return {};
  Cells cells(causes.size() + 3, "-");
  if (result.is_timed()) {
    cells = {with_commas(result.cycles), fmt::format("{:.2f}x", *row.speedup)};
    double others = 0;
    for (const auto& stall : result.stalls) {
      if (std::ranges::count(causes, stall.first) == 0) others += result.share_of(stall.first);
    }
    for (const std::string& cause : causes) cells.push_back(percent(result.share_of(cause)));
    cells.push_back(percent(others));
  }
  append(cells, {format_size(result.on_chip_bytes), std::to_string(result.occupancy)});
  if (with_grid) cells.push_back(with_commas(result.workgroups));
  return cells;
}

std::string status_with_cause(const Result& result) {
  const std::string message = printable(result.explanation());
  std::string verdict(name_of(result.status));
  if (!result.warnings.empty()) verdict += ", with " + counted(result.warnings.size(), "warning");
  if (!result.unchecked.empty()) verdict += ", but not fully checked: " + result.unchecked;
  return message.empty() ? verdict : verdict + ": " + message;
}

/// The message of a misfit says its status itself.
std::string verdict_of(const Result& result) {
  return result.status == Status::does_not_fit ? printable(result.explanation())
                                               : status_with_cause(result);
}

std::string points_text(const Answer& answer) {
  Cells causes = answer.stall_causes();
  causes.resize(std::min(causes.size(), kStallColumns));
  Cells headings = {"cycles", "speed-up"};
  for (const std::string& cause : causes) headings.push_back(printable(cause));
  append(headings, {"other", "on-chip", "occupancy"});
  const bool with_grid = answer.full_grids_differ();
  append(headings, with_grid ? Cells{"workgroups", "verdict"} : Cells{"verdict"});
  PointTable table(answer, headings);
  for (const Row& row : answer.rows) {
    table.add(row, row.is_recommended ? "*" : "", figures_of(row, causes, with_grid),
              verdict_of(row.result));
  }
  std::string text = table.text();
  if (answer.rows.size() > kMaxRows) {
    text += fmt::format("... and {}, which --format csv lists\n",
                        counted(answer.rows.size() - kMaxRows, "more point"));
  }
  return text +
         "Stalls are shares of wave time. On-chip bytes are a workgroup's; occupancy is "
         "workgroups a unit.\n";
}

/// "async -1,200, barrier +30": the largest changes, in cycles summed over waves.
std::string stall_changes(const Result& before, const Result& after) {
  std::map<std::string, std::int64_t> by_cause(after.stalls.begin(), after.stalls.end());
  for (const auto& [cause, cycles] : before.stalls)
    by_cause[cause] -= static_cast<std::int64_t>(cycles);
  std::vector<std::pair<std::string, std::int64_t>> changes(by_cause.begin(), by_cause.end());
  std::ranges::stable_sort(changes, std::greater(),
                           [](const auto& change) { return std::abs(change.second); });
  Cells parts;
  for (const auto& [cause, change] : changes) {
    if (change == 0 || parts.size() == kStallColumns) break;
    parts.push_back(fmt::format("{} {}{}", printable(cause), change < 0 ? '-' : '+',
                                with_commas(std::abs(change))));
  }
  return parts.empty() ? "none" : join(parts);
}

std::string baseline_text(const Answer& answer) {
  const auto cycles = [](const Result& result) {
    return result.is_timed() ? with_commas(result.cycles) : "-";
  };
  PointTable table(answer, {"baseline", "cycles", "change", "change in stall cycles", "verdict"});
  for (const Row& row : answer.rows) {
    const Baseline& baseline = *row.baseline;
    Cells figures = {cycles(baseline.result), cycles(row.result)};
    if (baseline.change_percent) {
      append(figures, {fmt::format("{:+.1f}%", *baseline.change_percent),
                       stall_changes(baseline.result, row.result)});
    }
    std::string verdict(name_of(row.result.status));
    if (baseline.result.status != row.result.status) {
      verdict += ", was " + status_with_cause(baseline.result);
    }
    table.add(row, baseline.fails_gate ? "!" : "", figures, verdict);
  }
  return table.text();
}

std::string gate_text(const Answer& answer, const report::Style& style) {
  const auto failures = std::ranges::count_if(
      answer.rows, [](const Row& row) { return row.baseline && row.baseline->fails_gate; });
  if (failures == 0) return {};
  return fmt::format(
      "{}: slower than the baseline by more than {}%, or no longer fitting: {} of {}\n",
      style.of(check::Severity::error), *answer.fail_slower, failures,
      counted(answer.rows.size(), "point"));
}

std::string knee_text(const Answer& answer, const Knee& knee, const report::Style& style) {
  const std::string among = knee.among.empty() ? "" : " for " + printable(knee.among);
  const std::string name = printable(answer.columns[knee.column].name);
  if (!knee.row) return fmt::format("No {} is recommended{}: {}.\n", name, among, knee.explanation);
  const std::string value = printable(answer.assignment(answer.rows[*knee.row], knee.column));
  if (knee.column != answer.depth) {
    return fmt::format("{} is the smallest within {:.0f}% of the best{}.\n", style.bold(value),
                       100 * Knee::kTolerance, among);
  }
  return fmt::format(
      "{}{}, the smallest within {:.0f}% of the best.\n  {}.\n{}",
      style.bold("* Recommended: " + value), among, 100 * Knee::kTolerance,
      printable(knee.explanation, kMaxSentence),
      knee.firmness.empty() ? "" : "  " + printable(knee.firmness, kMaxSentence) + ".\n");
}

std::string winner_text(const Answer& answer, const report::Style& style) {
  if (!answer.winner) return {};
  const Row& row = answer.rows[*answer.winner];
  Cells values;
  for (std::size_t i = 0; i < answer.columns.size(); ++i)
    values.push_back(answer.assignment(row, i));
  const bool names_file =
      std::ranges::any_of(answer.rows, [&](const Row& other) { return other.file != row.file; });
  return fmt::format(
      "{}{}: {:.2f} us.\n",
      style.bold("Fastest: " + printable(names_file ? row.file : join(values), kMaxSentence)),
      names_file ? " (" + printable(join(values), kMaxSentence) + ")" : "",
      1e6 * row.result.kernel_seconds);
}

std::string knees_text(const Answer& answer, const report::Style& style) {
  std::string text = winner_text(answer, style);
  std::vector<std::size_t> counts(answer.columns.size());
  std::size_t left_out = 0;
  for (const Knee& knee : answer.knees) {
    if (++counts[knee.column] > kMaxKnees) {
      ++left_out;
    } else {
      text += knee_text(answer, knee, style);
    }
  }
  if (left_out == 0) return text;
  return text + fmt::format("... and {}, which --format json lists\n",
                            counted(left_out, "more recommendation"));
}

/// `label` is how each line starts, and `noun` what it is.
std::string list_text(const Cells& items, std::string_view label, const std::string& noun) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), kMaxNotes); ++i)
    text += fmt::format("{}: {}\n", label, printable(items[i], kMaxSentence));
  if (items.size() <= kMaxNotes) return text;
  return text + fmt::format("note: --format json lists {}\n",
                            counted(items.size() - kMaxNotes, "more " + noun));
}

}  // namespace

std::string conclusions_of(const Answer& answer) {
  return gate_text(answer, report::Style()) + knees_text(answer, report::Style());
}

std::string text_of(const Answer& answer, const report::Style& style) {
  Cells parts = {
      points_text(answer),
      answer.rows.front().baseline ? baseline_text(answer) + gate_text(answer, style) : "",
      knees_text(answer, style),
      list_text(answer.warnings(), style.of(check::Severity::warning), "warning") +
          list_text(answer.notes, "note", "note")};
  std::erase(parts, "");
  return join(parts, "\n");
}

}  // namespace inflight::sweep
