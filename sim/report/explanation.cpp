#include "report/explanation.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>

#include "report/diagnostics.h"
#include "report/table.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::report {

namespace {

using profile::PathPart;

constexpr std::size_t kMostLines = 3;

std::string name_line(const cause::Sources& sources, unsigned line) {
  const std::string origin = short_origin(sources, line);
  return fmt::format("line {}{}", line, origin.empty() ? "" : " (" + origin + ")");
}

double share_of(Cycle part, Cycle whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<Cycle>(whole, 1));
}

/// For each kind its longest part and the cycles of all, longest first.
std::vector<std::pair<const PathPart*, Cycle>> kinds_on_path(const profile::Profile& profile) {
  std::vector<std::pair<const PathPart*, Cycle>> kinds;
  for (const PathPart& part : profile.critical_path) {
    const auto same =
        std::ranges::find(kinds, part.kind, [](const auto& kind) { return kind.first->kind; });
    (same == kinds.end() ? kinds.emplace_back(&part, 0) : *same).second += part.cycles;
  }
  std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.second; });
  return kinds;
}

std::string describe(const PathPart& part, const cause::Sources& sources) {
  if (part.kind == PathPart::Kind::dispatch) return {};
  if (part.kind == PathPart::Kind::work)
    return part.line == 0 ? "from a wave's start" : "after " + name_line(sources, part.line);
  return fmt::format("from {} to {}", name_line(sources, part.line),
                     name_line(sources, part.wait_line));
}

std::string path_text(const replay::Outcome& outcome, const cause::Sources& sources) {
  constexpr std::string_view kNames[] = {"waves' own work", "transfers in flight",
                                         "barriers and signals", "starting workgroups"};
  const profile::Profile& profile = *outcome.profile;
  if (profile.critical_path.empty()) return {};
  Table table("<><");
  table.add({"Critical path", "share", "most of that"});
  for (const auto& [longest, cycles] : kinds_on_path(profile))
    table.add({fmt::format("  {}", kNames[index_of(longest->kind)]),
               percent(share_of(cycles, profile.cycles)), describe(*longest, sources)});
  return fmt::format("\n{}To shorten it most, {}.\n", table.text(),
                     way_to_shorten(outcome, sources));
}

std::string conflicts_text(const profile::Profile& profile, const cause::Sources& sources) {
  constexpr double kNoticeable = 0.02;
  Cycle lost = 0;
  for (const profile::BankConflict& conflict : profile.bank_conflicts) lost += conflict.cycles;
  if (share_of(lost, profile.cycles * profile.units_used) < kNoticeable) return {};
  Table table("<>>");
  table.add({"Bank conflicts", "cycles", "each"});
  for (const profile::BankConflict& conflict : profile.bank_conflicts) {
    if (table.size() > kMostLines) break;
    table.add({"  " + name_line(sources, conflict.line), with_commas(conflict.cycles),
               fmt::format("{:.1f}", share_of(conflict.cycles, conflict.accesses))});
  }
  const std::optional<Cycle> without = profile.conflict_free_cycles;
  return fmt::format(
      "\n{}They take {} of ports at {}{}.\n", table.text(), counted(lost, "cycle"),
      counted(profile.bank_conflicts.size(), "line"),
      without ? fmt::format("; without them the run takes {}", counted(*without, "cycle")) : "");
}

std::string source_stalls_text(const profile::Profile& profile, const cause::Sources& sources) {
  constexpr std::size_t kWidth = 56;
  Table table("<><<");
  table.add({"Stalls by source line", "share", "most", ""});
  for (const auto& [line, cycles, cause] : stalls_by_source(profile, sources)) {
    if (table.size() > kMostLines) break;
    table.add({"  " + printable(line.place().substr(line.place().rfind('/') + 1)),
               percent(share_of(cycles, profile.wave_cycles)), cause,
               printable(line.text, kWidth)});
  }
  return table.size() > 1 ? '\n' + table.text() : "";
}

/// A transfer that is nearly hidden may make up most of the path, and yet to hasten it gains only
/// what waves lose to it. So this takes the kind of wait that they lose most to.
PathPart costliest_wait(PathPart part, const profile::Profile& profile) {
  Cycle most = 0;
  for (const profile::LineStall& stall : profile.line_stalls) {
    if (stall.cause == "barrier" || stall.awaited_line == 0 ||
        profile.stalls.at(stall.cause) <= most)
      continue;
    most = profile.stalls.at(stall.cause);
    part = {part.kind, stall.awaited_line, stall.line};
  }
  return part;
}

std::string way_to_shorten_transfer(const PathPart& longest, const replay::Outcome& outcome,
                                    const cause::Sources& sources) {
  const bool is_saturated = outcome.profile->bound.starts_with("bandwidth");
  const PathPart part = is_saturated ? longest : costliest_wait(longest, *outcome.profile);
  const std::string transfer = name_line(sources, part.line);
  if (is_saturated) return "move fewer bytes at " + transfer;
  const auto is_strict = [&](const check::WaitUse& wait) {
    return wait.line == part.wait_line && wait.loosest && wait.slack() > 0;
  };
  if (outcome.result.verdict == check::Verdict::clean &&
      std::ranges::any_of(outcome.result.waits, is_strict))
    return fmt::format("loosen the wait at {}", name_line(sources, part.wait_line));
  return fmt::format("start the transfer at {} longer before its wait at {}", transfer,
                     name_line(sources, part.wait_line));
}

}  // namespace

std::vector<SourceStall> stalls_by_source(const profile::Profile& profile,
                                          const cause::Sources& sources) {
  std::map<cause::SourceLine, SourceStall> by_line;
  for (const profile::LineStall& stall : profile.line_stalls) {
    if (sources.of(stall.line).empty()) continue;
    const cause::SourceLine& line = sources.of(stall.line).front();
    by_line.try_emplace(line, SourceStall{line, 0, stall.cause}).first->second.cycles +=
        stall.cycles;
  }
  std::vector<SourceStall> all;
  all.reserve(by_line.size());
  for (auto& [line, stall] : by_line) all.push_back(std::move(stall));
  std::ranges::stable_sort(all, std::greater(), &SourceStall::cycles);
  return all;
}

std::string way_to_shorten(const replay::Outcome& outcome, const cause::Sources& sources) {
  const profile::Profile& profile = *outcome.profile;
  if (contains(profile.bound, "bank conflicts"))
    return fmt::format(
        "pad or swizzle the layout that {} uses, so that its lanes reach different banks",
        name_line(sources, profile.bank_conflicts.front().line));
  if (profile.critical_path.empty()) return {};
  if (std::string_view bound = profile.bound; consume_prefix(bound, "compute: "))
    return fmt::format("compute less: {}", bound);
  const PathPart& part = *kinds_on_path(profile).front().first;
  switch (part.kind) {
    case PathPart::Kind::transfer: return way_to_shorten_transfer(part, outcome, sources);
    case PathPart::Kind::signal:
      return fmt::format("synchronise less often at {}", name_line(sources, part.wait_line));
    case PathPart::Kind::dispatch: return "launch fewer workgroups, with more work in each";
    case PathPart::Kind::work: break;
  }
  return fmt::format("shorten the code {}, or share it among more waves", describe(part, sources));
}

std::string explanation_text(const replay::Outcome& outcome, const cause::Sources& sources) {
  return path_text(outcome, sources) + conflicts_text(*outcome.profile, sources) +
         source_stalls_text(*outcome.profile, sources);
}

}  // namespace inflight::report
