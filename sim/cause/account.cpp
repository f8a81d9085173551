#include "cause/account.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include "launch/option_values.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::cause {

namespace {

using check::Edit;

class Narrator {
 public:
  Narrator(const Cause& cause, const replay::SetOutcome& outcomes, const Sources& sources)
      : cause_(cause),
        outcomes_(outcomes),
        result_(outcomes.whole.result),
        sources_(sources),
        first_(result_.findings[cause.findings.front()]) {}

  Account account() const {
    Account account{cause_, first_.severity, first_.kind, headline()};
    std::vector<check::Note>& notes = account.notes;
    if (const std::string text = mend(); !text.empty()) notes.push_back({cause_.line(), text});
    if (cause_.places.size() > 1) notes.push_back({0, other_places()});
    if (account.message != first_.message) notes.push_back({first_.line, first_.message});
    const std::size_t earlier = notes.size();
    // The mend takes the place of the note on what is missing.
    const bool replaces_note =
        first_.gap && (cause_.edit == Edit::count || cause_.edit == Edit::wait);
    for (std::size_t i = 0; i < first_.notes.size(); ++i) {
      if (i != 1 || !(replaces_note || cause_.edit == Edit::barrier || cause_.edit == Edit::slot))
        notes.push_back(first_.notes[i]);
    }
    if (first_.margin) notes[earlier].text += margin(*first_.margin);
    std::ranges::move(ways_to_see(first_, outcomes_), std::back_inserter(notes));
    return account;
  }

 private:
  std::string headline() const {
    const std::string& noun = first_.race.noun;
    switch (cause_.edit) {
      case Edit::count:
        return fmt::format(
            "this wait is too loose: it leaves the {} in flight that later code needs complete",
            noun);
      case Edit::wait:
        return fmt::format(
            "a wait is missing before this line: the {} that it needs complete may be in flight",
            noun);
      case Edit::barrier:
        return fmt::format(
            "a barrier is missing before this line: nothing orders it after another wave's {}",
            noun);
      case Edit::slot:
        return "the ring is a slot short, or this is the wrong slot: this copy overwrites a tile "
               "that has not been read";
      case Edit::semaphore:
        return fmt::format("this wait cannot tell which copy on {} is complete",
                           first_.mend.semaphore);
      default: return first_.message;
    }
  }

  std::string its_findings() const {
    return cause_.findings.size() == 1 ? "it"
           : cause_.findings.size() == 2
               ? "both findings"
               : fmt::format("all {} findings", with_commas(cause_.findings.size()));
  }

  std::string mend() const {
    if (cause_.edit == Edit::slot)
      return fmt::format(
          "another slot would mend {}; a stricter wait would only hide that the tile is lost",
          its_findings());
    if (cause_.edit == Edit::barrier)
      return fmt::format(
          "a barrier, behind a wait for the earlier access, would mend {}; no count can",
          its_findings());
    if (cause_.edit != Edit::count && cause_.edit != Edit::wait)
      return cause_.findings.size() > 1
                 ? fmt::format("{} have this cause", counted(cause_.findings.size(), "finding"))
                 : "";
    const bool is_proven = std::ranges::all_of(
        cause_.findings, [&](std::size_t i) { return result_.findings[i].mend.is_proven; });
    std::string text = fmt::format(
        "{}{} {} {}",
        cause_.edit == Edit::count ? lower_count() : waits_at(cause_.line()) + " before it",
        cause_.places.size() > 1 ? ", and the like in the other places," : "",
        is_proven ? "mends" : "should mend", its_findings());
    const std::optional<double> cost = first_.mend.cost;
    constexpr double kNoticeable = 0.0005;
    if (!cost) return text;
    return text + (*cost < kNoticeable ? ", and costs no time"
                                       : fmt::format(", and costs {:.1f}% in time", 100 * *cost));
  }

  /// By counter, the most that the wait of one line may leave.
  std::map<CounterId, std::uint32_t> counts_at(unsigned line) const {
    std::map<CounterId, std::uint32_t> counts;
    for (const std::size_t i : cause_.findings) {
      const check::Mend& mend = result_.findings[i].mend;
      if ((mend.line != 0 ? mend.line : result_.findings[i].line) != line) continue;
      std::uint32_t& count = counts.try_emplace(mend.counter, mend.count).first->second;
      count = std::min(count, mend.count);
    }
    return counts;
  }

  std::string waits_at(unsigned line) const {
    std::vector<std::string> waits;
    for (const auto& [counter, count] : counts_at(line))
      waits.push_back(sources_.program().spell({counter, count}));
    return join(waits, " and ");
  }

  /// In the source's own terms. Unrolling gives one wait of the source several counts.
  std::string lower_count() const {
    if (sources_.of(cause_.line()).empty() && !sources_.program().counts_marks(cause_.line()))
      return waits_at(cause_.line());
    std::set<std::uint32_t> counts;
    std::uint32_t excess = 0;
    std::optional<check::SourceWait> units;
    for (const check::WaitUse& wait : result_.waits) {
      if (std::ranges::count(cause_.places.front(), wait.line) == 0 || wait.slack() >= 0) continue;
      units = wait.in_source;
      counts.insert(units ? units->loosest : *wait.loosest);
      excess = std::max(excess, units ? units->value - units->loosest : wait.value - *wait.loosest);
    }
    if (counts.empty()) return waits_at(cause_.line());
    const std::string group =
        units && units->inferred_group != 0
            ? fmt::format(", at {} to a group,", counted(units->inferred_group, "instruction"))
            : "";
    if (counts.size() > 1) return fmt::format("a count that is {} lower{}", excess, group);
    return units ? spell(*units, *counts.begin()) + group
                 : fmt::format("a count of {}", *counts.begin());
  }

  std::string other_places() const {
    constexpr std::size_t kMostListed = 6;
    std::set<unsigned> lines;
    for (const std::vector<unsigned>& place : std::span(cause_.places).subspan(1))
      lines.insert(place.front());
    const std::size_t count = lines.size();
    lines.erase(std::next(lines.begin(), static_cast<std::ptrdiff_t>(std::min(count, kMostListed))),
                lines.end());
    return fmt::format("the same at {} {}{}", count == 1 ? "line" : "lines", fmt::join(lines, ", "),
                       count > kMostListed ? fmt::format(" and {} more", count - kMostListed) : "");
  }

  static std::string margin(std::int64_t cycles) {
    return fmt::format(". In the model it ends {} {} the other access begins",
                       counted(static_cast<std::uint64_t>(std::abs(cycles)), "cycle"),
                       cycles < 0 ? "after" : "before");
  }

  const Cause& cause_;
  const replay::SetOutcome& outcomes_;
  const check::Result& result_;
  const Sources& sources_;
  const check::Finding& first_;
};

}  // namespace

std::string spell(const check::SourceWait& wait, std::uint32_t count) {
  return fmt::format("{}({})", wait.call, count);
}

std::vector<check::Note> ways_to_see(const check::Finding& finding,
                                     const replay::SetOutcome& outcomes) {
  std::vector<check::Note> notes;
  if (!finding.witness.empty())
    notes.push_back({0, "to see it, add " + launch::join_words(finding.witness)});
  if (outcomes.launches.size() == 1 || finding.launches.empty()) return notes;
  const std::size_t others = finding.launches.size() - 1;
  notes.push_back({0, fmt::format("with {}{}", outcomes.name_of(finding.launches.front()),
                                  others == 0 ? "" : fmt::format(", and {} more", others))});
  return notes;
}

std::vector<Account> accounts_of(const replay::SetOutcome& outcomes, const Sources& sources) {
  std::vector<Account> accounts;
  for (const Cause& cause : causes_of(outcomes.whole.result.findings, sources))
    accounts.push_back(Narrator(cause, outcomes, sources).account());
  return accounts;
}

}  // namespace inflight::cause
