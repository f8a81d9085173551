#include "fix/costs.h"

#include <set>

#include "replay/timing.h"

namespace inflight::fix {

namespace {

std::optional<Cycle> cycles_with(const Workbench& bench, const Edits& edits) {
  const auto time = [](replay::Outcome& outcome, const check::Options& options) {
    outcome.result = check::check(*outcome.program, *outcome.machine, options);
    replay::add_timing(outcome);
  };
  Cycle sum = 0;
  try {
    const Draft draft(*bench.original().whole.program, bench.editor(), edits);
    for (const replay::LaunchSummary& launch : bench.replay(draft, time).launches) {
      if (!launch.cycles) return std::nullopt;
      sum += *launch.cycles;
    }
  } catch (const InputError&) {
    return std::nullopt;  // it hangs in the model, which is no reason to withhold the mend
  }
  return sum;
}

}  // namespace

std::vector<Cost> costs_of(const Workbench& bench, const Attempt& attempt) {
  constexpr std::size_t kMostLines = 12;
  constexpr std::uint64_t kMostInstructions = 100'000'000;
  std::set<unsigned> lines;
  for (const auto& [key, change] : attempt.edits) lines.insert(key.line);
  const std::uint64_t affordable =
      kMostInstructions / std::max<std::uint64_t>(attempt.result().instructions, 1);
  if (lines.size() > std::min<std::uint64_t>(kMostLines, affordable)) lines = {0};
  const std::optional<Cycle> with =
      lines.empty() || affordable == 0 ? std::nullopt : cycles_with(bench, attempt.edits);
  std::vector<Cost> costs;
  for (const unsigned line : with ? lines : std::set<unsigned>()) {
    Edits others = attempt.edits;
    std::erase_if(others, [&](const auto& edit) { return line == 0 || edit.first.line == line; });
    if (const std::optional<Cycle> without = cycles_with(bench, others))
      costs.push_back({line, *with, *without});
  }
  return costs;
}

}  // namespace inflight::fix
