#include "report/profile_text.h"

#include <fmt/core.h>

#include "config/occupancy.h"
#include "report/diagnostics.h"
#include "report/explanation.h"
#include "report/style.h"
#include "report/table.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::report {
namespace {

using profile::Profile;

constexpr std::size_t kMaxCauses = 8;
constexpr std::size_t kMaxWaits = 4;

std::string share_of_waves(Cycle cycles, const Profile& profile) {
  return percent(static_cast<double>(cycles) / static_cast<double>(profile.wave_cycles));
}

Table summary(const replay::Outcome& outcome, const Profile& profile) {
  const Machine& machine = *outcome.machine;
  const Occupancy occupancy = occupancy_of(outcome.program->launch(), machine);
  Table table("<<");
  table.add({"  time", fmt::format("{} cycles, {:.2f} us; the median workgroup takes {}",
                                   with_commas(profile.cycles), 1e6 * profile.seconds,
                                   with_commas(profile.median_workgroup_cycles))});
  if (profile.kernel_seconds > profile.seconds) {
    table.add({"  launched", fmt::format("{:.2f} us as a profiler would count it, at {:.2f} GHz",
                                         1e6 * profile.kernel_seconds, profile.clock_hz / 1e9)});
  }
  table.add({"  bound by", profile.bound});
  table.add(
      {"  occupancy", fmt::format("a unit holds {}, limited by {}",
                                  counted(occupancy.workgroups, "workgroup"), occupancy.limit)});
  if (profile.peak_bytes_in_flight > 0) {
    table.add({"  in flight",
               fmt::format("{} of copies a unit on average, {} at most",
                           format_size(static_cast<std::uint64_t>(profile.mean_bytes_in_flight)),
                           format_size(profile.peak_bytes_in_flight))});
  }
  return table;
}

Table wave_cycles(const Profile& profile) {
  Table table("<>>");
  table.add({"Wave time", "cycles", "share"});
  const auto add = [&](const std::string& name, Cycle cycles) {
    if (cycles > 0) table.add({"  " + name, with_commas(cycles), share_of_waves(cycles, profile)});
  };
  add("issuing", profile.issue_cycles);
  add("computing", profile.compute_cycles);
  std::vector<std::pair<std::string, Cycle>> stalls(profile.stalls.begin(), profile.stalls.end());
  std::ranges::stable_sort(stalls, std::greater(), &std::pair<std::string, Cycle>::second);
  Cycle others = 0;
  for (std::size_t i = 0; i < stalls.size(); ++i) {
    if (i < kMaxCauses) {
      add("stall: " + stalls[i].first, stalls[i].second);
    } else {
      others += stalls[i].second;
    }
  }
  add("other stalls", others);
  return table;
}

Table utilisation(const Profile& profile) {
  Table table("<>>");
  table.add({"Resource", "busy", "moved"});
  for (const profile::Utilisation& use : profile.utilisation) {
    const bool needs_kind = is_one_of(use.kind, {"pipe", "engine"});
    constexpr double kNegligible = 0.05;
    if (use.kind == "pipe" && use.busy < kNegligible) continue;
    table.add({"  " + use.name + (needs_kind ? " " + use.kind : ""), percent(use.busy),
               use.bytes > 0 ? format_size(use.bytes) : ""});
  }
  return table;
}

std::string quoted_line(const Program& program, unsigned line) {
  constexpr std::size_t kWidth = 28;
  if (line == 0) return {};
  const std::string origin = short_origin(cause::Sources(program), line);
  return fmt::format("{}: {}{}", line, printable(program.source().line(line), kWidth),
                     origin.empty() ? "" : " (" + origin + ")");
}

Table costliest_waits(const Program& program, const Profile& profile) {
  Table table("<><");
  table.add({"Costliest waits", "share", "waited for"});
  for (const profile::LineStall& stall : profile.line_stalls) {
    if (!stall.blocking || table.size() > kMaxWaits) continue;
    table.add({"  " + quoted_line(program, stall.line), share_of_waves(stall.cycles, profile),
               quoted_line(program, stall.awaited_line)});
  }
  return table;
}

Table capacities(const Profile& profile, bool of_counters) {
  Table table("<>>");
  table.add({of_counters ? "Counter" : "Queue or space", "peak", "cycles full"});
  for (const profile::Capacity& use : profile.capacities) {
    if ((use.kind == "counter") != of_counters) continue;
    const auto amount = use.kind == "scratchpad" ? format_size : with_commas;
    table.add({"  " + use.name, fmt::format("{} / {}", amount(use.peak), amount(use.capacity)),
               with_commas(use.full_cycles)});
  }
  return table;
}

}  // namespace

std::string profile_text(const replay::Outcome& outcome, const Profile& profile) {
  std::string text = summary(outcome, profile).text() + '\n' +
                     side_by_side(wave_cycles(profile), utilisation(profile));
  if (const Table waits = costliest_waits(*outcome.program, profile); waits.size() > 1) {
    text += '\n' + waits.text();
  }
  text += explanation_text(outcome, cause::Sources(*outcome.program));
  const Table counters = capacities(profile, true);
  const Table queues = capacities(profile, false);
  return text + '\n' + (counters.size() > 1 ? side_by_side(counters, queues) : queues.text());
}

}  // namespace inflight::report
