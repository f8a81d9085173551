#include <fmt/core.h>

#include <ostream>

#include "cli/command.h"
#include "cli/progress_bar.h"
#include "fix/costs.h"
#include "fix/draft.h"
#include "fix/mend.h"
#include "replay/formats.h"
#include "report/text_report.h"
#include "text/numbers.h"
#include "text/output_file.h"
#include "text/strings.h"

namespace inflight::cli {
namespace {

std::string launches_of(const replay::SetOutcome& outcomes) {
  const std::size_t count = outcomes.launches.size();
  return count == 1 ? "this launch" : fmt::format("these {} launches", count);
}

/// "1 wait tightened, 2 waits loosened".
std::string tally(const fix::Edits& edits) {
  std::map<std::string_view, std::size_t, std::greater<>> counts;
  for (const auto& [key, change] : edits) {
    if (key.inserted && !change.count) continue;
    ++counts[key.inserted                 ? "inserted"
             : !change.count              ? "removed"
             : *change.count < change.was ? "tightened"
                                          : "loosened"];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verb, count] : counts) {
    parts.push_back(fmt::format("{} {}", counted(count, "wait"), verb));
  }
  return parts.empty() ? "nothing to change" : join(parts);
}

std::string name_of(const fix::Attempt& attempt) {
  return report::printable(attempt.draft.original().name(), SIZE_MAX);
}

std::string cost_text(const fix::Cost& cost, const fix::Attempt& attempt) {
  const Cycle change = std::max(cost.with, cost.without) - std::min(cost.with, cost.without);
  return fmt::format(
      "{}{}: note: {} {} {} ({} of {})\n", name_of(attempt),
      cost.line == 0 ? "" : fmt::format(":{}", cost.line),
      cost.line == 0 ? "the edit as a whole" : "this edit",
      cost.with < cost.without ? "saves" : "costs", counted(change, "cycle"),
      report::percent(static_cast<double>(change) / static_cast<double>(cost.without)),
      with_commas(cost.without));
}

class FixCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{"fix", "Mend the waits, check again, and print a diff"};
    usage.flags = launch_flags(set_);
    usage.flags.push_back({"--relax", "", "Also loosen the waits that are stricter than needed",
                           [this](const std::string& /*value*/) { relaxes_ = true; }});
    usage.flags.push_back({"-o,--output", "FILE", "Write the mended file, and no diff",
                           [this](const std::string& path) { output_ = path; }});
    return usage;
  }

  ExitStatus run(const std::vector<std::string>& operands, const Console& console) override {
    std::optional<OutputFile> file;
    if (output_ && *output_ != "-") file.emplace(*output_);
    const fix::Workbench bench(replay::open_input(operands.front()), set_);
    fix::Attempt attempt = fix::mend(bench);
    if (attempt.result().verdict != check::Verdict::clean) return refuse(bench, attempt, console);
    if (relaxes_) {
      ProgressBar bar(console, attempt.result().waits.size());
      attempt = fix::relax(bench, std::move(attempt),
                           [&](std::size_t done) { bar.show(done, "waits tried"); });
    }

    if (file) {
      file->write(attempt.draft.text());
      file->commit();
    } else {
      console.out << (output_ ? attempt.draft.text() : fix::unified_diff(attempt.draft));
    }
    const std::string launches = launches_of(attempt.outcomes);
    console.err << fmt::format("{}: {}; clean for {}\n", name_of(attempt), tally(attempt.edits),
                               launches);
    for (const fix::Cost& cost : fix::costs_of(bench, attempt))
      console.err << cost_text(cost, attempt);
    if (relaxes_ && !attempt.edits.empty()) {
      console.err << fmt::format(
          "note: the loosening holds for {} only; other sizes, blocks or grids may need what it "
          "gave up\n",
          launches);
    }
    // The user has the original's line numbers to hand, and what was assumed is the same.
    replay::SetOutcome original = bench.original();
    original.whole.result.findings.clear();
    console.err << report::caveats_text(original);
    return ExitStatus::clean;
  }

 private:
  static ExitStatus refuse(const fix::Workbench& bench, const fix::Attempt& attempt,
                           const Console& console) {
    const check::Verdict verdict = attempt.result().verdict;
    console.err << report::causes_text(fix::obstacles(bench, attempt), report::Style())
                << fmt::format("{}: {}, so nothing was written\n", name_of(attempt),
                               verdict == check::Verdict::incomplete ? "the check is incomplete"
                                                                     : "no wait can mend this");
    return status_of(verdict);
  }

  launch::LaunchSet set_;
  bool relaxes_ = false;
  std::optional<std::string> output_;
};

}  // namespace

std::unique_ptr<Command> fix_command() { return std::make_unique<FixCommand>(); }

}  // namespace inflight::cli
