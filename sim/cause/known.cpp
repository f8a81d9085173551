#include "cause/known.h"

#include <algorithm>

#include "cause/causes.h"
#include "cause/diagnosis.h"
#include "check/findings/kinds.h"
#include "replay/replay.h"
#include "text/strings.h"

namespace inflight::cause {

namespace {

KnownEntry entry_for(const Cause& cause, const replay::Outcome& outcome, const Sources& sources) {
  const check::Finding& first = outcome.result.findings[cause.findings.front()];
  KnownEntry entry{outcome.program->launch().kernel, std::string(name_of(cause.edit))};
  if (cause.edit == check::Edit::count || cause.edit == check::Edit::wait)
    entry.about = outcome.machine->counters[first.mend.counter].name;
  if (cause.edit == check::Edit::other) entry.about = first.kind;
  // Which finding comes first depends on how the compiler ordered the code.
  entry.access = first.race.mnemonic;
  for (const std::size_t i : cause.findings) {
    const std::string& mnemonic = outcome.result.findings[i].race.mnemonic;
    if (!mnemonic.empty()) entry.access = std::min(entry.access, mnemonic);
  }
  const Program& program = *outcome.program;
  if (!sources.of(cause.line()).empty()) {
    entry.source = trim(sources.of(cause.line()).front().text);
  } else if (program.way_to_frames().empty() && cause.line() != 0) {
    const std::string_view text = program.source().line(cause.line());
    entry.source = trim(text.substr(0, text.find('#')));
  }
  return entry;
}

bool is_new_hazard(const check::Finding& finding) {
  return finding.verdict() == check::Verdict::hazard && !finding.is_known;
}

}  // namespace

void Known::mark(replay::Outcome& outcome) {
  std::vector<check::Finding>& findings = outcome.result.findings;
  const Sources sources(*outcome.program);
  std::vector<std::pair<KnownEntry, std::vector<std::size_t>>> alike;
  for (const Cause& cause : single_causes_of(findings, sources)) {
    if (findings[cause.findings.front()].verdict() != check::Verdict::hazard) continue;
    const KnownEntry entry = entry_for(cause, outcome, sources);
    auto same = std::ranges::find_if(
        alike, [&](const auto& other) { return other.first.describes(entry); });
    if (same == alike.end()) {
      alike.emplace_back(entry, cause.findings);
    } else {
      ++same->first.places;
      same->second.insert(same->second.end(), cause.findings.begin(), cause.findings.end());
    }
  }
  for (auto& [wanted, indices] : alike) {
    for (std::size_t i = 0; i < entries_.size() && wanted.places > 0; ++i) {
      if (!entries_[i].describes(wanted)) continue;
      if (entries_[i].places <= wanted.places) needed_.insert(i);
      wanted.places -= std::min(wanted.places, entries_[i].places);
    }
    if (wanted.places > 0 && accepts_new_) entries_.push_back(wanted);
    // With more places than were accepted, there is no telling which is the new one.
    for (const std::size_t i : indices) findings[i].is_known = wanted.places == 0 || accepts_new_;
  }
}

void Known::apply(replay::Outcome& outcome, const replay::Outcome& bound, check::Options options) {
  constexpr int kMostRounds = 32;
  kernels_.insert(outcome.program->launch().kernel);
  check::Result& result = outcome.result;
  for (int round = 0; round < kMostRounds; ++round) {
    mark(outcome);
    const std::size_t passed_over = options.accepted.size();
    for (const check::Finding& finding : result.findings) {
      if (finding.is_known) options.accepted.insert(finding.line_pair());
    }
    if (options.accepted.size() == passed_over ||
        std::ranges::any_of(result.findings, is_new_hazard))
      return;
    replay::Outcome beyond = bound;
    replay::add_check(beyond, options);
    diagnose(beyond, options);
    result.verdict = std::max(result.verdict, beyond.result.verdict);
    for (check::Finding& finding : beyond.result.findings) {
      const auto is_same = [&](const check::Finding& old) {
        return old.kind == finding.kind && old.line_pair() == finding.line_pair();
      };
      if (std::ranges::none_of(result.findings, is_same))
        result.findings.push_back(std::move(finding));
    }
  }
  result.findings.push_back({check::Severity::incomplete, std::string(check::kind::kUnexplored), 0,
                             "mend some of the known causes: too many of them stand in the way of "
                             "the search for others"});
}

std::vector<KnownEntry> Known::stale() const {
  std::vector<KnownEntry> entries;
  for (std::size_t i = 0; i < old_; ++i) {
    if (!needed_.contains(i) && kernels_.contains(entries_[i].kernel))
      entries.push_back(entries_[i]);
  }
  return entries;
}

check::Verdict verdict_beyond_known(const check::Result& result) {
  if (std::ranges::none_of(result.findings, &check::Finding::is_known)) return result.verdict;
  check::Verdict verdict = check::Verdict::clean;
  for (const check::Finding& finding : result.findings) {
    if (!finding.is_known) verdict = std::max(verdict, finding.verdict());
  }
  return verdict;
}

}  // namespace inflight::cause
