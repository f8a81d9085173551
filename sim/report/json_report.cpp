#include "report/json_report.h"

#include "cause/account.h"
#include "config/occupancy.h"
#include "report/advice_text.h"
#include "report/caveats.h"
#include "report/explanation.h"
#include "report/json.h"

namespace inflight::report {
namespace {

Json line_or_null(unsigned line) { return line == 0 ? Json() : Json(line); }

Json notes_json(const std::vector<check::Note>& notes, const Program& program) {
  return array_of(notes, [&](const check::Note& note) {
    return Json{{"line", line_or_null(note.line)},
                {"origin", or_null(program.origin(note.line))},
                {"message", note.text}};
  });
}

Json finding_json(const check::Finding& finding, const Program& program) {
  return {{"severity", name_of(finding.severity)},
          {"kind", finding.kind},
          {"lines", finding.lines()},
          {"origin", or_null(program.origin(finding.line))},
          {"message", finding.message},
          {"count", finding.count},
          {"launches", finding.launches},
          {"witness", finding.witness},
          {"margin_cycles", or_null(finding.margin)},
          {"known", finding.is_known},
          {"notes", notes_json(finding.notes, program)}};
}

Json cause_json(const cause::Account& account, const check::Result& result,
                const cause::Sources& sources) {
  const cause::Cause& cause = account.cause;
  std::vector<std::size_t> findings = cause.findings;
  std::ranges::sort(findings);
  std::set<unsigned> lines;
  for (const std::vector<unsigned>& place : cause.places) lines.insert(place.begin(), place.end());
  lines.erase(0);
  const auto frame_json = [](const cause::SourceLine& frame) {
    return Json{{"file", frame.path}, {"line", frame.line}, {"text", or_null(frame.text)}};
  };
  return {{"severity", name_of(account.severity)},
          {"kind", account.kind},
          {"edit", name_of(cause.edit)},
          {"message", account.message},
          {"line", line_or_null(cause.line())},
          {"lines", lines},
          {"origin", or_null(sources.program().origin(cause.line()))},
          {"source", array_of(sources.of(cause.line()), frame_json)},
          {"findings", findings},
          {"margin_cycles", or_null(cause.margin)},
          {"cost", or_null(result.findings[cause.findings.front()].mend.cost)},
          {"known", cause.is_known},
          {"notes", notes_json(account.notes, sources.program())}};
}

Json explanation_json(const replay::Outcome& outcome, const cause::Sources& sources) {
  const profile::Profile& profile = *outcome.profile;
  const auto part = [](const profile::PathPart& one) {
    return Json{{"kind", name_of(one.kind)},
                {"line", line_or_null(one.line)},
                {"wait_line", line_or_null(one.wait_line)},
                {"cycles", one.cycles}};
  };
  const auto conflict = [](const profile::BankConflict& one) {
    return Json{{"line", one.line}, {"accesses", one.accesses}, {"cycles", one.cycles}};
  };
  const auto stall = [](const SourceStall& one) {
    return Json{{"origin", one.line.place()}, {"cycles", one.cycles}, {"cause", one.cause}};
  };
  return {{"critical_path", array_of(profile.critical_path, part)},
          {"suggestion", or_null(way_to_shorten(outcome, sources))},
          {"bank_conflicts", array_of(profile.bank_conflicts, conflict)},
          {"conflict_free_cycles", or_null(profile.conflict_free_cycles)},
          {"source_stalls", array_of(stalls_by_source(profile, sources), stall)}};
}

Json guard_json(const check::Guard& guard) {
  return {{"data", guard.data}, {"lines", {guard.consumer, guard.producer}}};
}

Json wait_json(const check::WaitUse& wait, const replay::Outcome& outcome) {
  Json json = {{"line", wait.line},
               {"origin", or_null(outcome.program->origin(wait.line))},
               {"counter", outcome.machine->counters[wait.counter].name},
               {"value", wait.value},
               {"loosest", or_null(wait.loosest)},
               {"guards", wait.guard ? guard_json(*wait.guard) : Json()}};
  if (const auto& units = wait.in_source)
    json["in_source"] = {
        {"call", units->call}, {"value", units->value}, {"loosest", units->loosest}};
  if (const std::optional<Cycle> cycles = stall_cycles(wait, outcome)) {
    json["stall_cycles"] = *cycles;
  }
  return json;
}

Json launch_json(const replay::LaunchSummary& launch) {
  Json json = {{"kernel", launch.kernel},
               {"options", launch.options},
               {"assumed", launch.assumed},
               {"verdict", name_of(launch.verdict)},
               {"instructions", launch.instructions}};
  if (launch.cycles) json["cycles"] = *launch.cycles;
  if (launch.loosened_cycles) json["loosened_cycles"] = *launch.loosened_cycles;
  return json;
}

Json unreached_json(const std::vector<Waypoint>& waypoints) {
  constexpr std::string_view kKinds[] = {"wait", "taken", "not-taken"};
  Json array = Json::array();
  for (const Waypoint& point : waypoints) {
    if (point.reached) continue;
    array.push_back({{"line", point.line}, {"kind", kKinds[index_of(point.kind)]}});
  }
  return array;
}

Json profile_json(const profile::Profile& profile) {
  const auto line_stall = [](const profile::LineStall& stall) {
    return Json{{"line", stall.line},
                {"cause", stall.cause},
                {"cycles", stall.cycles},
                {"awaited_line", line_or_null(stall.awaited_line)}};
  };
  const auto utilisation = [](const profile::Utilisation& use) {
    return Json{{"kind", use.kind},
                {"name", use.name},
                {"busy", use.busy},
                {"busiest", use.busiest},
                {"bytes", use.bytes}};
  };
  const auto capacity = [](const profile::Capacity& use) {
    return Json{{"kind", use.kind},
                {"name", use.name},
                {"capacity", use.capacity},
                {"peak", use.peak},
                {"full_cycles", use.full_cycles}};
  };
  return {{"cycles", profile.cycles},
          {"seconds", profile.seconds},
          {"kernel_seconds", profile.kernel_seconds},
          {"clock_hz", profile.clock_hz},
          {"matrix_load", profile.matrix_load},
          {"estimated", profile.one_unit_in > 1},
          {"median_workgroup_cycles", profile.median_workgroup_cycles},
          {"bound", profile.bound},
          {"wave_cycles", profile.wave_cycles},
          {"issue_cycles", profile.issue_cycles},
          {"compute_cycles", profile.compute_cycles},
          {"stalls", profile.stalls},
          {"line_stalls", array_of(profile.line_stalls, line_stall)},
          {"utilisation", array_of(profile.utilisation, utilisation)},
          {"capacities", array_of(profile.capacities, capacity)},
          {"mean_bytes_in_flight", profile.mean_bytes_in_flight},
          {"peak_bytes_in_flight", profile.peak_bytes_in_flight}};
}

Json kernel_json(const KernelInfo& kernel) {
  Json arguments = Json::array();
  for (const ArgumentInfo& argument : kernel.arguments) {
    arguments.push_back({{"index", arguments.size()},
                         {"name", or_null(argument.name)},
                         {"kind", argument.kind},
                         {"offset", argument.offset},
                         {"size", argument.size}});
  }
  Json facts = Json::object();
  for (const auto& [name, value] : kernel.facts) facts[name] = value;
  return {{"name", kernel.name},
          {"kind", kernel.kind},
          {"line", kernel.line},
          {"arguments", arguments},
          {"facts", facts}};
}

}  // namespace

std::string json_report(const replay::Outcome& outcome) {
  return json_report(replay::as_set(outcome));
}

std::string json_report(const replay::SetOutcome& outcomes) {
  const replay::Outcome& outcome = outcomes.whole;
  const Program& program = *outcome.program;
  const Launch& launch = program.launch();
  const check::Result& result = outcome.result;
  const Occupancy occupancy = occupancy_of(launch, *outcome.machine);
  Json json = {{"schema", kJsonSchema},
               {"verdict", name_of(result.verdict)},
               {"file", program.source().name()},
               {"kernel", launch.kernel},
               {"config", outcome.machine->name},
               {"devices", launch.devices},
               {"workgroups", launch.workgroups},
               {"waves_per_workgroup", launch.waves},
               {"occupancy", {{"workgroups", occupancy.workgroups}, {"limit", occupancy.limit}}},
               {"instructions", result.instructions},
               {"unchecked_accesses", result.unchecked_accesses}};
  const cause::Sources sources(program);
  if (outcome.profile) {
    json.update(profile_json(*outcome.profile));
    json.update(explanation_json(outcome, sources));
  }
  json["causes"] =
      array_of(cause::accounts_of(outcomes, sources),
               [&](const cause::Account& account) { return cause_json(account, result, sources); });
  json["findings"] = array_of(result.findings, [&](const check::Finding& finding) {
    return finding_json(finding, program);
  });
  json["waits"] =
      array_of(result.waits, [&](const check::WaitUse& wait) { return wait_json(wait, outcome); });
  json["launches"] = array_of(outcomes.launches, launch_json);
  json["unreached"] = unreached_json(result.waypoints);
  json["notes"] = notes_json(caveats(outcomes), program);
  return indented(json);
}

std::string json_info(const Input& input) {
  return indented({{"schema", kJsonSchema},
                   {"format", input.format()},
                   {"target", or_null(input.target())},
                   {"kernels", array_of(input.kernels(), kernel_json)}});
}

std::string json_settings(const config::Settings& settings) {
  Json values = Json::object();
  for (const config::Setting& setting : settings.all()) {
    values[setting.path] = {{"value", setting.value},
                            {"basis", or_null(setting.basis)},
                            {"source", or_null(setting.source)}};
  }
  return indented({{"schema", kJsonSchema}, {"name", settings.name()}, {"settings", values}});
}

std::string json_chips() {
  return indented({{"schema", kJsonSchema}, {"configs", config::built_in_names()}});
}

}  // namespace inflight::report
