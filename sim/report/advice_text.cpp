#include "report/advice_text.h"

#include <fmt/core.h>

#include "cause/account.h"
#include "report/style.h"
#include "report/table.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::report {
namespace {

using check::WaitUse;

constexpr std::size_t kMaxRows = 5;

std::string advice_on(const WaitUse& wait) {
  if (!wait.loosest) return "can go";
  if (wait.slack() == 0) return wait.guard ? "exact" : "keep";
  if (const auto& units = wait.in_source) {
    if (units->loosest == units->value) return "exact in the source";
    return fmt::format("{} {}", wait.slack() > 0 ? "could be" : "must be",
                       cause::spell(*units, units->loosest));
  }
  return fmt::format("{} {}", wait.slack() > 0 ? "could be" : "must be", *wait.loosest);
}

std::string guarded_by(const WaitUse& wait) {
  if (!wait.guard) return wait.loosest ? "what is not checked" : "nothing by itself";
  return fmt::format("{}, from line {} to line {}", printable(wait.guard->data),
                     wait.guard->producer, wait.guard->consumer);
}

std::string table_of(const std::vector<WaitUse>& waits, const replay::Outcome& outcome) {
  Table table(outcome.profile ? "><<><" : "><<<");
  const auto add = [&](std::vector<std::string> row) {
    if (!outcome.profile) row.erase(row.end() - 2);
    table.add(std::move(row));
  };
  add({"  line", "wait", "advice", "stall", "guards"});
  for (const WaitUse& wait : waits) {
    add({std::to_string(wait.line),
         wait.in_source ? cause::spell(*wait.in_source, wait.in_source->value)
                        : outcome.program->spell({wait.counter, wait.value}),
         advice_on(wait) +
             (wait.weaker ? ", or " + outcome.program->spell({*wait.weaker, *wait.loosest}) : ""),
         with_commas(stall_cycles(wait, outcome).value_or(0)), guarded_by(wait)});
  }
  return table.text();
}

}  // namespace

std::optional<Cycle> stall_cycles(const WaitUse& wait, const replay::Outcome& outcome) {
  if (!outcome.profile) return std::nullopt;
  const std::string& counter = outcome.machine->counters[wait.counter].name;
  for (const profile::LineStall& stall : outcome.profile->line_stalls) {
    if (stall.line == wait.line && stall.cause == counter) return stall.cycles;
  }
  return 0;
}

std::string advice_text(const replay::Outcome& outcome, bool every_wait) {
  const std::vector<WaitUse>& waits = outcome.result.waits;
  if (every_wait) return waits.empty() ? "No wait ran.\n" : "Waits\n" + table_of(waits, outcome);

  // In a timed run, a wait that never stalls is not worth a row.
  std::vector<WaitUse> strict = waits;
  std::erase_if(strict, [](const WaitUse& wait) {
    return wait.slack() <= 0 ||
           (wait.in_source && wait.in_source->loosest == wait.in_source->value);
  });
  const std::size_t strict_count = strict.size();
  std::erase_if(strict, [&](const WaitUse& wait) { return stall_cycles(wait, outcome) == 0U; });
  if (strict.empty() || outcome.result.verdict != check::Verdict::clean) return {};
  // A count that is too low says more than a wait that is merely spare.
  std::ranges::stable_sort(strict, std::greater(), [&](const WaitUse& wait) {
    return std::pair(stall_cycles(wait, outcome), wait.loosest.has_value());
  });
  strict.resize(std::min(strict.size(), kMaxRows));
  return fmt::format("Stricter than needed, each taken alone: {} of {} (--waits lists all)\n{}",
                     strict_count, counted(waits.size(), "wait"), table_of(strict, outcome));
}

}  // namespace inflight::report
