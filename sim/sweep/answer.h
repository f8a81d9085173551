#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/result.h"
#include "sweep/result.h"
#include "sweep/study.h"

namespace inflight::sweep {

/// Something in which points differ: an axis, or a way in which the files do.
struct Column {
  std::string name;
  bool is_numeric = false;
  bool follows = false;  ///< It only goes along with other columns.

  /// Whether it is named like the depth of a pipeline.
  bool is_depth() const;
};

struct Baseline {
  std::string file;
  Result result = {};
  std::optional<double> change_percent = std::nullopt;  ///< Of the time; positive is slower.
  bool fails_gate = false;
};

struct Row {
  std::string file;
  std::size_t file_index = 0;
  std::vector<std::string> values;  ///< One for each column.
  Result result = {};
  std::optional<Baseline> baseline = std::nullopt;
  std::size_t series = 0;
  /// Over the first timed row of its series.
  std::optional<double> speedup = std::nullopt;
  bool is_recommended = false;
};

/// The smallest value of a column that comes within kTolerance of the best.
struct Knee {
  static constexpr double kTolerance = 0.05;

  std::size_t column = 0;
  std::string among;  ///< "config=gfx1250"; empty if among all points.
  std::optional<std::size_t>
      row;  ///< None if no point is fully checked, or if the column changed nothing.
  /// Why more does not pay, for the depth, or why there is no row: a word that docs/sweeps.md
  /// lists, and a sentence.
  std::string limit = {};
  std::string explanation = {};
  /// Whether it holds when the config's estimates are off, as a sentence. Empty if that was not
  /// tried.
  std::string firmness = {};
  std::optional<bool> is_firm = std::nullopt;
};

struct Answer {
  std::vector<Column> columns;
  /// The column that is named like a depth, or else the first numeric one.
  std::optional<std::size_t> depth;
  std::vector<Row> rows;
  /// The name of each set of rows that differ only in depth. With no depth, all rows are one set.
  std::vector<std::string> series;
  std::vector<Knee> knees;  ///< The depth's, one for each series, and then the others.
  std::vector<std::string> notes;
  std::optional<double> fail_slower;
  /// The fastest row that is fully checked, if rows differ in more than depth.
  std::optional<std::size_t> winner = std::nullopt;

  /// A hazard if a point has one or fails the gate; incomplete if one that fits has no answer.
  check::Verdict verdict() const;
  /// The same, but "slower" if nothing is wrong except that the gate fails.
  std::string_view outcome() const;
  /// Whether `--grid full` gave the points unequal work.
  bool full_grids_differ() const;
  /// The causes of stalls, costliest first.
  std::vector<std::string> stall_causes() const;
  /// Each distinct warning, with the points that have it: "at DEPTH=2: line 7: ...".
  std::vector<std::string> warnings() const;
  /// "DEPTH=3".
  std::string assignment(const Row& row, std::size_t column) const;
};

/// `rows` come with a value for each of the study's axes.
Answer answer_for(const Study& study, std::vector<Row> rows);

}  // namespace inflight::sweep
