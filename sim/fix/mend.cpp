#include "fix/mend.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <span>
#include <utility>

namespace inflight::fix {
namespace {

using check::Verdict;

std::uint32_t counter_max(const Workbench& bench, CounterId counter) {
  return bench.original().whole.machine->counters[counter].max;
}

/// The change that an attempt has made to a wait that ran, or else one that changes nothing.
WaitChange change_to(const Attempt& attempt, const WaitKey& key) {
  if (const auto edit = attempt.edits.find(key); edit != attempt.edits.end()) return edit->second;
  const std::uint32_t count = attempt.use_of(key)->highest;
  return {key.counter, count, count};
}

bool is_editable(const Workbench& bench, const WaitKey& key) {
  const WaitChange probe{key.counter, 0, 0};
  return key.inserted || bench.editor().rewrite(key.line, {&probe, 1});
}

/// Drains the last wait of each gap. Where there is none it adds one, but only one a counter at a
/// time, since that may close later gaps too.
Edits with_gaps_closed(const Workbench& bench, const Attempt& attempt) {
  Edits edits = attempt.edits;
  std::set<CounterId> touched;
  const auto line_for_wait = [&](const check::GapSite& gap) {
    return bench.editor().line_for_wait(attempt.draft.origin_of(gap.end).line,
                                        attempt.draft.origin_of(gap.producer).line);
  };
  for (const check::GapSite& gap : attempt.gaps) {
    // To drain a loop's wait for the sake of the code after the loop would slow every trip.
    if (gap.follows_loop && line_for_wait(gap)) continue;
    const WaitKey key = attempt.key_of(gap.last_wait, gap.counter);
    if (gap.last_wait == 0 || !is_editable(bench, key)) continue;
    const WaitChange change = change_to(attempt, key);
    if (change.count == 0U) continue;
    edits[key] = {key.counter, change.was, 0};
    touched.insert(gap.counter);
  }
  for (const check::GapSite& gap : attempt.gaps) {
    const std::optional<unsigned> line = line_for_wait(gap);
    if (!line || touched.contains(gap.counter)) continue;
    const WaitChange drain{gap.counter, counter_max(bench, gap.counter), 0};
    if (edits.try_emplace({*line, gap.counter, true}, drain).second) touched.insert(gap.counter);
  }
  return edits;
}

/// Loosens waits of a clean attempt, one at a time. The advice says what to try, and only a fresh
/// check of the new text says what is kept.
class Loosener {
 public:
  Loosener(const Workbench& bench, Attempt clean) : bench_(bench), best_(std::move(clean)) {}

  Attempt& best() { return best_; }

  void revert(const WaitKey& key) {
    const check::WaitUse* use = best_.use_of(key);
    if (use != nullptr && use->loosest && *use->loosest < best_.edits.at(key).was) return;
    Edits edits = best_.edits;
    edits.erase(key);
    keep_if_clean(std::move(edits));
  }

  /// For a wait that has been drained. If its count used to vary, it may bear more than the advice
  /// on a constant says.
  void ease(const WaitKey& key) {
    const check::WaitUse* use = best_.use_of(key);
    if (use == nullptr) return;
    const std::uint32_t limit = std::max(best_.edits.at(key).was, 1U) - 1;
    const std::uint32_t advised = std::min(use->loosest.value_or(limit), limit);
    if (raise(key, advised) && advised < limit && set(key, advised + 1)) raise(key, limit);
  }

  /// All at once if that is clean, and else each half in turn.
  void relax(std::span<const WaitKey> keys) {
    if (keys.size() == 1) return relax(keys.front());
    Edits edits = best_.edits;
    for (const WaitKey& key : keys) {
      if (can_relax(key))
        put(edits, key, best_.use_of(key)->loosest ? std::optional(loosest(key)) : std::nullopt);
    }
    if (edits == best_.edits || keep_if_clean(std::move(edits))) return;
    relax(keys.first(keys.size() / 2));
    relax(keys.subspan(keys.size() / 2));
  }

 private:
  bool can_relax(const WaitKey& key) const {
    const check::WaitUse* use = best_.use_of(key);
    return use != nullptr && use->slack() > 0 && is_editable(bench_, key);
  }

  std::uint32_t loosest(const WaitKey& key) const {
    const check::WaitUse& use = *best_.use_of(key);
    const std::int64_t room = std::int64_t{counter_max(bench_, key.counter)} - use.highest;
    return *change_to(best_, key).count +
           static_cast<std::uint32_t>(std::clamp<std::int64_t>(room, 0, use.slack()));
  }

  void relax(const WaitKey& key) {
    if (!can_relax(key) || (!best_.use_of(key)->loosest && set(key, std::nullopt))) return;
    raise(key, loosest(key));
  }

  void put(Edits& edits, const WaitKey& key, std::optional<std::uint32_t> count) const {
    const std::uint32_t was = change_to(best_, key).was;
    edits[key] = {key.counter, was, count};
    if (count == was && !key.inserted) edits.erase(key);
  }

  bool keep_if_clean(Edits edits) {
    std::optional<Attempt> attempt = bench_.attempt(std::move(edits));
    if (attempt) best_ = std::move(*attempt);
    return attempt.has_value();
  }

  bool set(const WaitKey& key, std::optional<std::uint32_t> count) {
    Edits edits = best_.edits;
    put(edits, key, count);
    return keep_if_clean(std::move(edits));
  }

  /// To `goal` if that is clean, which it returns, or else by bisection to the most that is.
  bool raise(const WaitKey& key, std::uint32_t goal) {
    std::uint32_t good = *change_to(best_, key).count;
    if (goal <= good || set(key, goal)) return true;
    for (std::uint32_t bad = goal; bad - good > 1;) {
      const std::uint32_t middle = good + (bad - good) / 2;
      (set(key, middle) ? good : bad) = middle;
    }
    return false;
  }

  const Workbench& bench_;
  Attempt best_;
};

}  // namespace

Attempt mend(const Workbench& bench) {
  Attempt attempt = bench.diagnose({});
  while (attempt.result().verdict == Verdict::hazard &&
         std::ranges::none_of(attempt.result().findings, &check::Finding::is_beyond_waits)) {
    Edits edits = with_gaps_closed(bench, attempt);
    if (edits == attempt.edits) break;
    attempt = bench.diagnose(std::move(edits));
  }
  if (attempt.result().verdict != Verdict::clean) return attempt;

  Loosener loosener(bench, std::move(attempt));
  for (const auto& edit : Edits(loosener.best().edits)) loosener.revert(edit.first);
  for (const auto& edit : Edits(loosener.best().edits)) loosener.ease(edit.first);
  return std::move(loosener.best());
}

replay::SetOutcome obstacles(const Workbench& bench, const Attempt& failed) {
  replay::SetOutcome outcomes = bench.original();
  std::vector<check::Finding>& findings = outcomes.whole.result.findings = failed.result().findings;
  const bool has_lasting_error = std::ranges::any_of(findings, &check::Finding::is_beyond_waits);
  std::erase_if(findings, [&](const check::Finding& finding) {
    return has_lasting_error ? !finding.is_beyond_waits()
                             : finding.severity == check::Severity::warning;
  });
  for (check::Finding& finding : findings) {
    const unsigned in_draft =
        std::exchange(finding.line, failed.draft.origin_of(finding.line).line);
    finding.mend.line = failed.draft.origin_of(finding.mend.line).line;
    for (check::Occurrence& occurrence : finding.race.occurrences)
      occurrence.earlier.line = failed.draft.origin_of(occurrence.earlier.line).line;
    for (check::Note& note : finding.notes) {
      note.line = failed.draft.origin_of(note.line).line;
      boost::replace_first(note.text, fmt::format("line {} ", in_draft),
                           fmt::format("line {} ", finding.line));
    }
  }
  return outcomes;
}

Attempt relax(const Workbench& bench, Attempt clean,
              const std::function<void(std::size_t)>& on_progress) {
  // Waits that lie far apart seldom guard the same data, so they are tried together. The number of
  // checks then does not grow with the file.
  constexpr std::size_t kApart = 64;
  const std::vector<check::WaitUse>& uses = clean.result().waits;
  std::vector<std::vector<WaitKey>> batches(std::min(kApart, uses.size()));
  for (std::size_t i = 0; i < uses.size(); ++i)
    batches[i % kApart].push_back(clean.key_of(uses[i].line, uses[i].counter));
  Loosener loosener(bench, std::move(clean));
  std::size_t done = 0;
  for (const std::vector<WaitKey>& batch : batches) {
    if (on_progress) on_progress(done);
    loosener.relax(std::span(batch));
    done += batch.size();
  }
  return std::move(loosener.best());
}

}  // namespace inflight::fix
