#include "check/findings/findings.h"

#include "check/findings/kinds.h"

namespace inflight::check {
Verdict Finding::verdict() const {
  if (kind == kind::kDeadlock) return Verdict::deadlock;
  if (severity == Severity::error) return Verdict::hazard;
  return severity == Severity::incomplete ? Verdict::incomplete : Verdict::clean;
}

std::pair<unsigned, unsigned> Finding::line_pair() const {
  const unsigned other = !race.occurrences.empty() ? race.occurrences.front().earlier.line
                         : notes.empty()           ? 0
                                                   : notes.front().line;
  return std::minmax(line, other);
}

std::vector<unsigned> Finding::lines() const {
  std::vector<unsigned> all;
  if (line != 0) all.push_back(line);
  for (const Note& note : notes) {
    if (note.line != 0) all.push_back(note.line);
  }
  return all;
}

Severity Findings::severity_of(std::string_view kind, Severity usual) const {
  const auto chosen = options_.severities.find(kind);
  return chosen == options_.severities.end() ? usual : chosen->second;
}

void Findings::multiply_latest(std::uint32_t factor) {
  earlier_counts_.resize(findings_.size());
  for (std::size_t i = 0; i < findings_.size(); ++i) {
    std::uint64_t& count = findings_[i].count;
    if (!uncounted_.contains(i)) count += (count - earlier_counts_[i]) * (factor - 1);
    earlier_counts_[i] = count;
  }
}

void Findings::conclude(Result& result) {
  std::erase_if(findings_, [&](const Finding& finding) {
    return finding.verdict() == Verdict::hazard && options_.accepted.contains(finding.line_pair());
  });
  std::ranges::stable_sort(findings_, std::greater(), &Finding::verdict);
  result.verdict = findings_.empty() ? Verdict::clean : findings_.front().verdict();
  result.waives_doubts |= waives_doubts_;
  result.findings = std::move(findings_);
}

}  // namespace inflight::check
