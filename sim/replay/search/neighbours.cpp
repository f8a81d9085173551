#include "replay/search/neighbours.h"

#include <fmt/format.h>
#include "check/findings/kinds.h"
#include "explore/term.h"
#include "replay/search/exploration.h"
#include "text/error.h"

namespace inflight::replay {
namespace {

/// A register may hold the places along two axes, of which the code uses one.
bool tells_workgroups_apart(const Outcome& pair, check::Options options) {
  const Launch& launch = pair.program->launch();
  std::array<std::uint64_t, 2> digests{};
  options.on_op = [&](WaveIndex wave, const Op& op) {
    std::uint64_t digest = op.site->line;
    if (const auto* const transfer = std::get_if<Transfer>(&op.action)) {
      digest =
          explore::mix(explore::mix(digest, transfer->source.base), transfer->destination.base);
      for (const std::uint8_t byte :
           transfer->contents.bytes ? *transfer->contents.bytes : std::vector<std::uint8_t>())
        digest = explore::mix(digest, byte);
    }
    digests.at(wave / launch.waves / launch.cluster) += explore::mix(digest, 0);
  };
  check::check(*pair.program, *pair.machine, options);
  return digests[0] != digests[1];
}

std::optional<check::Finding> race_in(const Dim3& grid, bool is_first_axis, const Outcome& outcome,
                                      const check::Options& options) try {
  Outcome pair = outcome;
  pair.options.grid = grid;
  pair.options.ranges.clear();
  pair.assumptions.clear();
  pair.program = outcome.bind(pair.options);
  pair.result = check::check(*pair.program, *pair.machine, options);

  // A workgroup that the arguments leave no work for may do anything on its own.
  const auto is_race = [](const check::Finding& finding) {
    return finding.severity == check::Severity::error && finding.spans_workgroups;
  };
  if (std::ranges::none_of(pair.result.findings, is_race)) return std::nullopt;
  // A flag that serves one cluster and no more shows that the kernel is written for just one.
  if (pair.program->launch().cluster > 1 &&
      std::ranges::count(pair.result.findings, check::kind::kFlagScope, &check::Finding::kind) > 0)
    return std::nullopt;
  // A second tile along a row that is one tile long lands on the next row: there is no such grid.
  const auto overlaps = [&](const check::Finding& finding) {
    return is_race(finding) && finding.kind == check::kind::kWriteAfterWrite;
  };
  if (!is_first_axis && std::ranges::any_of(pair.result.findings, overlaps)) return std::nullopt;
  if (!tells_workgroups_apart(pair, options)) return std::nullopt;
  explore_paths(pair, options, Purpose::verdict);
  const auto race = std::ranges::find_if(pair.result.findings, is_race);
  if (race == pair.result.findings.end()) return std::nullopt;

  const std::string size = fmt::to_string(fmt::join(std::span(grid).first(grid[2] > 1   ? 3
                                                                          : grid[1] > 1 ? 2
                                                                                        : 1),
                                                    ","));
  check::Finding finding = *race;
  finding.severity = check::Severity::incomplete;
  finding.kind = check::kind::kOpenGrid;
  finding.message =
      fmt::format("give --grid: the kernel reads its workgroup's id, and with --grid {}, {}", size,
                  race->message);
  finding.witness.insert(finding.witness.begin(), {"--grid", size});
  return finding;
} catch (const InputError&) {
  return std::nullopt;  // there is no such launch
}

}  // namespace

void try_neighbours(Outcome& outcome, const check::Options& options) {
  check::Options quiet = options;
  quiet.tape = nullptr;
  const std::vector<Dim3>& grids = outcome.program->launch().grids_with_neighbours;
  for (const Dim3& grid : grids) {
    const auto race = outcome.result.verdict == check::Verdict::clean
                          ? race_in(grid, &grid == grids.data(), outcome, quiet)
                          : std::nullopt;
    if (!race) continue;
    std::vector<check::Finding> findings = outcome.result.findings;
    findings.push_back(*race);
    check::revise(outcome.result, std::move(findings), options);
  }
}

}  // namespace inflight::replay
