#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>

#include "check/check.h"

namespace inflight::check {

/// Collects findings: one for each pair of lines and severity, with a count.
class Findings {
 public:
  static constexpr std::size_t kMost = 10'000;

  explicit Findings(const Options& options) : options_(options) {}

  /// The severity of `kind` once the user has had a say.
  Severity severity_of(std::string_view kind, Severity usual) const;

  /// Calls `describe(finding)` only for the first of its sort, since wording one is slow.
  /// Returns the finding, until the next is added, or null if its kind is ignored.
  template <typename Describe>
  Finding* add(std::string_view kind, Severity usual, unsigned line, unsigned other_line,
               const Describe& describe) {
    const Severity severity = rate(kind, usual);
    if (severity == Severity::ignored) return nullptr;
    const auto [entry, is_new] = index_.try_emplace(
        {std::min(line, other_line), std::max(line, other_line), severity}, findings_.size());
    if (!is_new) {
      ++findings_[entry->second].count;
      return &findings_[entry->second];
    }
    findings_.push_back({severity, std::string(kind), line, {}});
    describe(findings_.back());
    return &findings_.back();
  }

  /// The same for a race.
  template <typename Describe>
  void add(std::string_view kind, Severity usual, const Occurrence& when,
           const Describe& describe) {
    constexpr std::size_t kMostInAll = 1 << 18;
    Finding* const finding = add(kind, usual, when.later.line, when.earlier.line, describe);
    if (finding == nullptr || finding->line != when.later.line) return;
    std::vector<Occurrence>& kept = finding->race.occurrences;
    if (kept.empty() || (kept.size() < Race::kMostOccurrences && ++occurrences_ < kMostInAll))
      kept.push_back(when);
  }

  void add(Finding finding) {
    finding.severity = rate(finding.kind, finding.severity);
    if (finding.severity != Severity::ignored) findings_.push_back(std::move(finding));
  }

  /// There are so many that finding more would take long, and tell nothing.
  bool is_full() const { return findings_.size() >= kMost; }
  /// The latest one is reported once, however often it occurs.
  void leave_uncounted() { uncounted_.insert(findings_.size() - 1); }
  /// All that has occurred since the last call occurs in this many workgroups alike.
  void multiply_latest(std::uint32_t factor);

  /// Says so of all that have been added.
  void precede_guesses() {
    for (; unguessed_ < findings_.size(); ++unguessed_)
      findings_[unguessed_].precedes_guesses = true;
  }

  /// Moves the findings into `result`, gravest first, and sets its verdict.
  void conclude(Result& result);

 private:
  Severity rate(std::string_view kind, Severity usual) {
    const Severity severity = severity_of(kind, usual);
    waives_doubts_ |= usual == Severity::incomplete && severity < usual;
    return severity;
  }

  const Options& options_;
  bool waives_doubts_ = false;
  std::vector<Finding> findings_;
  std::size_t unguessed_ = 0;
  std::size_t occurrences_ = 0;
  std::vector<std::uint64_t> earlier_counts_;
  std::set<std::size_t> uncounted_;
  std::map<std::tuple<unsigned, unsigned, Severity>, std::size_t> index_;
};

}  // namespace inflight::check
