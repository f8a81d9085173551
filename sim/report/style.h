#pragma once

#include <string>
#include <string_view>

#include "check/result.h"

namespace inflight::report {

/// Colours text for a terminal, or leaves it plain.
class Style {
 public:
  explicit Style(bool colour = false) : colour_(colour) {}

  std::string bold(std::string_view text) const;
  std::string of(check::Severity severity) const;
  std::string of(check::Verdict verdict) const;

 private:
  bool colour_;
};

/// Users' text on one line, with no control characters to steer a terminal, cut to `limit`.
std::string printable(std::string_view text, std::size_t limit = 160);
/// "line 12: text", or only the text of a note on no line.
std::string with_line(const check::Note& note);
/// "12.5%" for 0.125.
std::string percent(double share);

}  // namespace inflight::report
