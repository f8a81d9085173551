#include <cmath>

#include "report/csv.h"
#include "report/json.h"
#include "report/json_report.h"
#include "report/page.h"
#include "sweep/report/formats.h"
#include "text/strings.h"

namespace inflight::sweep {
namespace {

using report::Json;
using report::or_null;

template <typename Value>
Json when(bool known, const Value& value) {
  return known ? Json(value) : Json();
}

/// A number wherever the whole column is numeric, so that it sorts and plots.
Json value_json(const Answer& answer, const Row& row, std::size_t column) {
  if (row.values[column].empty()) return {};
  if (!answer.columns[column].is_numeric) return row.values[column];
  const double number = *magnitude_of(row.values[column]);
  const bool is_whole = std::abs(number) < 0x1p63 && number == std::floor(number);
  return is_whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

void add_stalls(Json& json, const std::string& prefix, const Result& result,
                const std::vector<std::string>& causes) {
  for (const std::string& cause : causes) {
    const auto stall = result.stalls.find(cause);
    json[prefix + cause] =
        when(result.is_timed(), stall == result.stalls.end() ? 0 : stall->second);
  }
}

/// The same fields for every row of an answer.
Json figures_json(const Row& row, const std::vector<std::string>& causes) {
  const Result& result = row.result;
  const bool timed = result.is_timed();
  const bool launched = result.has_verdict();
  Json json = {{"verdict", name_of(result.status)},
               {"cycles", when(timed, result.cycles)},
               {"seconds", when(timed, result.seconds)},
               {"speedup", or_null(row.speedup)},
               {"recommended", row.is_recommended},
               {"on_chip_bytes", when(launched, result.on_chip_bytes)},
               {"occupancy", when(launched, result.occupancy)},
               {"occupancy_limit", or_null(result.occupancy_limit)},
               {"workgroups", when(launched, result.workgroups)},
               {"instructions", when(launched, result.instructions)},
               {"wave_cycles", when(timed, result.wave_cycles)}};
  add_stalls(json, "stall_", result, causes);
  json.update({{"bound", or_null(result.bound)},
               {"message", or_null(result.explanation())},
               {"file", row.file},
               {"kernel", or_null(result.kernel)},
               {"config", or_null(result.config)},
               {"warnings", or_null(join(result.warnings, "; "))},
               {"unchecked", or_null(result.unchecked)},
               {"kernel_seconds", when(timed, result.kernel_seconds)}});
  if (!row.baseline) return json;
  const Baseline& baseline = *row.baseline;
  json.update({{"baseline_file", baseline.file},
               {"baseline_verdict", name_of(baseline.result.status)},
               {"baseline_cycles", when(baseline.result.is_timed(), baseline.result.cycles)},
               {"change_percent", or_null(baseline.change_percent)},
               {"fails_gate", baseline.fails_gate}});
  add_stalls(json, "baseline_stall_", baseline.result, causes);
  return json;
}

/// A column's field has its name, unless a figure of another meaning does.
std::vector<std::string> column_fields(const Answer& answer) {
  const Json figures = figures_json(answer.rows.front(), answer.stall_causes());
  std::vector<std::string> fields;
  for (const Column& column : answer.columns) {
    const bool clashes =
        figures.contains(column.name) && !is_one_of(column.name, {"file", "kernel", "config"});
    fields.push_back(clashes ? "vary." + column.name : column.name);
  }
  return fields;
}

Json points_json(const Answer& answer) {
  const std::vector<std::string> causes = answer.stall_causes();
  const std::vector<std::string> fields = column_fields(answer);
  Json points = Json::array();
  for (const Row& row : answer.rows) {
    Json point = Json::object();
    for (std::size_t i = 0; i < fields.size(); ++i) point[fields[i]] = value_json(answer, row, i);
    point.update(figures_json(row, causes));
    point["series"] = answer.series[row.series];
    points.push_back(std::move(point));
  }
  return points;
}

Json answer_json(const Answer& answer) {
  const std::vector<std::string> fields = column_fields(answer);
  Json axes = Json::array();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Column& column = answer.columns[i];
    axes.push_back(
        {{"name", fields[i]}, {"numeric", column.is_numeric}, {"follows", column.follows}});
  }
  Json knees = Json::array();
  for (const Knee& knee : answer.knees) {
    knees.push_back(
        {{"axis", fields[knee.column]},
         {"among", knee.among},
         {"value", knee.row ? value_json(answer, answer.rows[*knee.row], knee.column) : Json()},
         {"point", or_null(knee.row)},
         {"limit", or_null(knee.limit)},
         {"explanation", or_null(knee.explanation)},
         {"firm", or_null(knee.is_firm)},
         {"firmness", or_null(knee.firmness)}});
  }
  return {{"schema", report::kJsonSchema},
          {"verdict", check::name_of(answer.verdict())},
          {"axes", axes},
          {"depth", answer.depth ? Json(fields[*answer.depth]) : Json()},
          {"tolerance", Knee::kTolerance},
          {"per_workgroup", answer.full_grids_differ()},
          {"stall_causes", answer.stall_causes()},
          {"points", points_json(answer)},
          {"recommendations", knees},
          {"winner", or_null(answer.winner)},
          {"warnings", answer.warnings()},
          {"notes", answer.notes}};
}

}  // namespace

std::string json_of(const Answer& answer) { return report::indented(answer_json(answer)); }

std::string html_of(const Answer& answer) {
  Json json = answer_json(answer);
  json.update({{"outcome", answer.outcome()}, {"conclusions", conclusions_of(answer)}});
  return report::page("sweep.html", {"charts.js", "sweep.js"}, report::compact(json));
}

std::string csv_of(const Answer& answer) {
  const Json points = points_json(answer);
  std::vector<std::string> fields;
  for (const auto& field : points.front().items()) fields.push_back(field.key());
  std::string text = report::csv_record(fields);
  for (const Json& point : points) {
    fields.clear();
    for (const Json& value : point) {
      fields.push_back(value.is_null()     ? ""
                       : value.is_string() ? value.get<std::string>()
                                           : report::compact(value));
    }
    text += report::csv_record(fields);
  }
  return text;
}

}  // namespace inflight::sweep
