#pragma once

#include <string>
#include <vector>

#include "cause/causes.h"
#include "replay/set_outcome.h"

namespace inflight::cause {

/// A cause in words, for every form of report.
struct Account {
  Cause cause;
  check::Severity severity = check::Severity::error;
  std::string kind;
  std::string message;
  /// The mend, the two accesses, and how to see it.
  std::vector<check::Note> notes;
};

std::vector<Account> accounts_of(const replay::SetOutcome& outcomes, const Sources& sources);

/// "to see it, add --arg 2=97" and "with --arg K=128", where they apply.
std::vector<check::Note> ways_to_see(const check::Finding& finding,
                                     const replay::SetOutcome& outcomes);

/// "wait_group(2)".
std::string spell(const check::SourceWait& wait, std::uint32_t count);

}  // namespace inflight::cause
