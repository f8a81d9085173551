#include "check/findings/findings.h"

#include "check/findings/kinds.h"

namespace inflight::check {
namespace {

Verdict verdict_of(const Finding& finding) {
  if (finding.kind == kind::kDeadlock) return Verdict::deadlock;
  if (finding.severity == Severity::error) return Verdict::hazard;
  return finding.severity == Severity::incomplete ? Verdict::incomplete : Verdict::clean;
}

}  // namespace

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

void Findings::conclude(Result& result) {
  std::ranges::stable_sort(findings_, std::greater(), verdict_of);
  result.verdict = findings_.empty() ? Verdict::clean : verdict_of(findings_.front());
  result.waives_doubts |= waives_doubts_;
  result.findings = std::move(findings_);
}

}  // namespace inflight::check
