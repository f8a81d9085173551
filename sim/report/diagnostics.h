#pragma once

#include <string>
#include <vector>

#include "cause/account.h"
#include "report/style.h"

namespace inflight::report {

/// One statement about a line, as a compiler prints it.
struct Diagnostic {
  unsigned line = 0;  ///< Of the input; 0 for none.
  /// "gemm.py:41" where the source is known, else "gemm.s:420". Empty for a note on no line.
  std::string place;
  std::optional<check::Severity> severity;  ///< None for a note.
  std::string text;
  /// The line that `place` names, with its number, if it is to be shown.
  std::string quote = {};
};

/// The first is the cause itself, and the others are its callers and its notes.
std::vector<Diagnostic> diagnostics_of(const cause::Account& account,
                                       const cause::Sources& sources);

/// The same for a single finding.
std::vector<Diagnostic> diagnostics_of(const check::Finding& finding,
                                       const replay::SetOutcome& outcomes,
                                       const cause::Sources& sources);

std::string text_of(const Diagnostic& diagnostic, const Style& style);

/// "gemm.py:41", or what else the input says of a line's origin. It may be empty.
std::string short_origin(const cause::Sources& sources, unsigned line);

}  // namespace inflight::report
