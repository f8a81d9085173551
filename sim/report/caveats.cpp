#include "report/caveats.h"

#include <fmt/core.h>

#include <utility>

#include "text/strings.h"

namespace inflight::report {
namespace {

constexpr std::size_t kMaxListed = 12;

/// "the waits at lines 3, 8", for the waypoints of one kind that were never reached.
std::string unreached(const check::Result& result, Waypoint::Kind kind, std::string_view one,
                      std::string_view several) {
  std::vector<std::string> lines;
  unsigned latest = 0;
  for (const Waypoint& point : result.waypoints) {
    // A branch that never ran is named once, for its first way out.
    if (point.reached || std::exchange(latest, point.line) == point.line) continue;
    if (point.kind == kind) lines.push_back(std::to_string(point.line));
  }
  if (lines.empty()) return {};
  const std::size_t count = lines.size();
  lines.resize(std::min(count, kMaxListed));
  return fmt::format("{} {}{}", count == 1 ? one : several, join(lines),
                     count > kMaxListed ? fmt::format(" and {} more", count - kMaxListed) : "");
}

}  // namespace

std::vector<std::string> unreached_text(const check::Result& result) {
  using enum Waypoint::Kind;
  std::vector<std::string> sentences = {
      unreached(result, wait, "never reached: the wait at line",
                "never reached: the waits at lines"),
      unreached(result, taken, "never taken: the branch at line",
                "never taken: the branches at lines"),
      unreached(result, not_taken, "always taken: the branch at line",
                "always taken: the branches at lines")};
  std::erase(sentences, "");
  return sentences;
}

std::vector<check::Note> caveats(const replay::SetOutcome& outcomes) {
  if (outcomes.launches.size() == 1) return caveats(outcomes.whole);
  // The table of launches says what was assumed for each.
  replay::Outcome whole = outcomes.whole;
  whole.assumptions.clear();
  return caveats(whole);
}

std::vector<check::Note> caveats(const replay::Outcome& outcome) {
  const check::Result& result = outcome.result;
  const Machine& machine = *outcome.machine;
  std::vector<check::Note> notes = result.assumptions;
  if (!outcome.assumptions.empty()) notes.push_back({0, "--assume chose " + outcome.assumed()});
  for (const std::string& key : outcome.idle_keys)
    notes.push_back({0, fmt::format("--set {} changes nothing on {}", key, machine.name)});
  if (result.unchecked_accesses > 0) {
    const InputSet inputs = result.unchecked_inputs;
    notes.push_back({0, fmt::format("{} went unchecked, for want of an address{}",
                                    counted(result.unchecked_accesses, "global transfer"),
                                    inputs == 0 ? "" : ": " + outcome.program->remedy(inputs))});
  }
  const auto is_shown = [&](const check::Finding& finding) {
    return finding.severity == check::Severity::error && !finding.is_known && finding.line != 0;
  };
  const auto has_source = [&](const check::Finding& finding) {
    return !outcome.program->frames(finding.line).empty();
  };
  if (const std::string way = outcome.program->way_to_frames();
      !way.empty() && std::ranges::any_of(result.findings, is_shown) &&
      std::ranges::none_of(result.findings, has_source))
    notes.push_back({0, "to see the lines of your source, " + way});
  if (outcome.hangs_in_model)
    notes.push_back(
        {0, "there are no times: some waves never end in the order in which the model runs them"});
  if (!outcome.profile) return notes;
  if (machine.error > 0) {
    notes.push_back(
        {0, fmt::format("times for {} are off by {:g}% on average from those measured on the chip",
                        machine.name, machine.error)});
  } else if (!machine.validated) {
    notes.push_back(
        {0,
         fmt::format("no hardware has validated {}: its cycles are for comparison, not prediction",
                     machine.name)});
  }
  if (const std::uint32_t one_in = outcome.profile->one_unit_in; one_in > 1) {
    notes.push_back({0, fmt::format("every workgroup was checked, but the times are estimated from "
                                    "one unit in {}; --exact times them all",
                                    one_in)});
  }
  if (outcome.program->launch().lacks_registers) {
    notes.push_back({0,
                     "the registers and spills are not known, so a unit may hold fewer workgroups "
                     "than here, and a kernel that spills may be several times slower; give "
                     "--registers and --spills, or put the .cubin beside the file"});
  }
  if (outcome.options.fill_chip && outcome.program->launch().has_further_axes) {
    notes.push_back({0,
                     "--grid full puts every workgroup along x, and the kernel may use y or z too; "
                     "a grid of the real shape shares data in other ways"});
  }
  const std::uint32_t units = machine.units * outcome.program->launch().devices;
  if (2 * outcome.profile->units_used < units) {
    notes.push_back({0, fmt::format("the grid uses {} of {} units; the best depth differs under "
                                    "load (--grid full)",
                                    outcome.profile->units_used, units)});
  }
  return notes;
}

}  // namespace inflight::report
