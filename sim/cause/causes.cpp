#include "cause/causes.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>

#include "check/findings/kinds.h"

namespace inflight::cause {

namespace {

using check::Edit;
using check::Finding;
using Findings = std::span<const Finding>;

constexpr std::size_t kMostCauses = 10;

unsigned line_of_mend(const Finding& finding) {
  return finding.mend.line != 0 ? finding.mend.line : finding.line;
}

/// Whether its line has been chosen so as to serve every finding that it can.
bool is_placed(Edit edit) {
  return edit == Edit::count || edit == Edit::wait || edit == Edit::barrier || edit == Edit::fence;
}

/// Lines of the input that were compiled from one line of the source, by the same calls, are equal.
using PlaceKey = std::pair<std::vector<SourceLine>, unsigned>;

PlaceKey key_of(unsigned line, const Sources& sources) {
  return {sources.of(line), sources.of(line).empty() ? line : 0};
}

/// Findings that have one of these in common have one cause.
using Tie = std::tuple<check::Severity, Edit, std::string, PlaceKey>;

std::vector<Tie> ties_of(const Finding& finding, const Sources& sources) {
  const check::Mend& mend = finding.mend;
  if (is_placed(mend.edit))
    return {{finding.severity, mend.edit, "", key_of(line_of_mend(finding), sources)}};
  if (mend.edit == Edit::take || mend.edit == Edit::semaphore)
    return {{finding.severity,
             Edit::semaphore,
             mend.semaphore.substr(0, mend.semaphore.find('[')),
             {}}};
  if (mend.edit == Edit::slot) return {{finding.severity, mend.edit, "", {}}};
  if (finding.notes.empty())
    return {{finding.severity, mend.edit, finding.kind, {{}, finding.line}}};
  const std::string kind = finding.race.occurrences.empty() ? finding.kind : "";
  const auto [one, other] = finding.line_pair();
  std::vector<Tie> ties = {{finding.severity, mend.edit, kind, key_of(other, sources)}};
  if (one != 0) ties.emplace_back(finding.severity, mend.edit, kind, key_of(one, sources));
  return ties;
}

/// A wait that is missing also leaves its semaphore full, or lets its barrier run ahead.
bool follows_from(const Finding& finding, const Finding& race) {
  if (finding.severity != race.severity) return false;
  if (finding.kind == check::kind::kSemaphoreLeftover)
    return !race.mend.semaphore.empty() && finding.message.starts_with(race.mend.semaphore.substr(
                                               0, race.mend.semaphore.find('[')));
  return (finding.kind == check::kind::kMissedPhase ||
          finding.kind == check::kind::kBarrierMisuse) &&
         race.mend.edit == Edit::phase;
}

void absorb(Cause& cause, Cause other) {
  std::ranges::move(other.findings, std::back_inserter(cause.findings));
  std::ranges::move(other.places, std::back_inserter(cause.places));
}

/// Makes one cause of each `fewest` or more that have the same key, most first,
/// until only `goal` causes are left.
template <typename KeyOf>
void fold(std::vector<Cause>& causes, Findings findings, std::size_t fewest, std::size_t goal,
          const KeyOf& key_of) {
  std::map<std::invoke_result_t<KeyOf, const Finding&>, std::vector<Cause*>> alike;
  for (Cause& cause : causes) alike[key_of(findings[cause.findings.front()])].push_back(&cause);
  std::vector<std::vector<Cause*>> families;
  families.reserve(alike.size());
  for (auto& [key, family] : alike) families.push_back(std::move(family));
  std::ranges::stable_sort(families, std::greater(), &std::vector<Cause*>::size);
  std::size_t count = causes.size();
  for (const std::vector<Cause*>& family : families) {
    if (family.size() < fewest || count <= goal) break;
    for (Cause* const other : std::span(family).subspan(1))
      absorb(*family.front(), std::exchange(*other, {}));
    count -= family.size() - 1;
  }
  std::erase_if(causes, [](const Cause& cause) { return cause.findings.empty(); });
}

}  // namespace

std::vector<Cause> single_causes_of(Findings findings, const Sources& sources) {
  boost::disjoint_sets_with_storage<> sets(findings.size());
  std::map<Tie, std::size_t> first_with;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    for (const Tie& tie : ties_of(findings[i], sources))
      sets.union_set(i, first_with.try_emplace(tie, i).first->second);
    if (findings[i].mend.edit != Edit::other) continue;
    const auto race = std::ranges::find_if(
        findings, [&](const Finding& other) { return follows_from(findings[i], other); });
    if (race != findings.end())
      sets.union_set(i, static_cast<std::size_t>(race - findings.begin()));
  }

  std::vector<Cause> causes;
  std::map<std::size_t, std::size_t> by_set;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const auto [entry, is_new] = by_set.try_emplace(sets.find_set(i), causes.size());
    if (is_new) causes.emplace_back();
    causes[entry->second].findings.push_back(i);
  }
  for (Cause& cause : causes) {
    std::ranges::stable_partition(
        cause.findings, [&](std::size_t i) { return findings[i].mend.edit != Edit::other; });
    const Finding& first = findings[cause.findings.front()];
    cause.edit = first.mend.edit;
    std::vector<unsigned>& lines = cause.places.emplace_back(1, line_of_mend(first));
    for (const std::size_t i : cause.findings) {
      if (is_placed(cause.edit) && std::ranges::count(lines, line_of_mend(findings[i])) == 0)
        lines.push_back(line_of_mend(findings[i]));
    }
  }
  return causes;
}

std::vector<Cause> causes_of(Findings findings, const Sources& sources) {
  std::vector<Cause> causes = single_causes_of(findings, sources);
  const auto family = [](const Finding& finding) {
    const check::Mend& mend = finding.mend;
    return std::tuple(finding.severity, finding.is_known, mend.edit, mend.counter,
                      mend.edit == Edit::other ? finding.kind : "");
  };
  // Code that was unrolled by hand or by a macro repeats its slips exactly.
  constexpr std::size_t kFewestRepeats = 3;
  fold(causes, findings, kFewestRepeats, 0, [&](const Finding& finding) {
    const bool repeats = is_placed(finding.mend.edit) && sources.of(line_of_mend(finding)).empty();
    return std::tuple(family(finding), finding.mend.edit == Edit::count ? finding.mend.was : 0,
                      repeats ? nullptr : &finding);
  });
  fold(causes, findings, 2, kMostCauses, family);

  for (Cause& cause : causes) {
    cause.is_known = true;
    for (const std::size_t i : cause.findings) {
      cause.is_known &= findings[i].is_known;
      if (findings[i].margin)
        cause.margin = std::min(cause.margin.value_or(INT64_MAX), *findings[i].margin);
    }
    const auto thinnest = std::ranges::find(cause.findings, cause.margin,
                                            [&](std::size_t i) { return findings[i].margin; });
    const auto place = std::ranges::find_if(cause.places, [&](const auto& lines) {
      return std::ranges::count(lines, line_of_mend(findings[*thinnest])) > 0;
    });
    if (place == cause.places.end() || findings[*thinnest].mend.edit != cause.edit) continue;
    std::iter_swap(place->begin(), std::ranges::find(*place, line_of_mend(findings[*thinnest])));
    std::iter_swap(cause.places.begin(), place);
    std::rotate(cause.findings.begin(), thinnest, thinnest + 1);
  }
  std::ranges::stable_sort(causes, {}, [&](const Cause& cause) {
    return std::tuple(cause.is_known, -static_cast<int>(findings[cause.findings.front()].verdict()),
                      cause.margin.value_or(INT64_MAX));
  });
  return causes;
}

}  // namespace inflight::cause
