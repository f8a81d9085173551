#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "replay/outcome.h"

namespace inflight::check {

inline std::ostream& operator<<(std::ostream& out, Verdict verdict) {
  return out << name_of(verdict);
}

}  // namespace inflight::check

namespace inflight::test {

/// `flags` are written as on the command line. The text is called "input" in messages.
replay::Outcome bind_text(std::string_view text, std::string_view flags = "");
replay::Outcome check_text(std::string_view text, std::string_view flags = "");
replay::Outcome run_text(std::string_view text, std::string_view flags = "");
/// The message with which the text is refused, or "accepted".
std::string refusal(std::string_view text, std::string_view flags = "");

/// The text report, to print beside a failed expectation or to search.
std::string report_of(const replay::Outcome& outcome);
/// The kind of each finding, in order.
std::vector<std::string> kinds_in(const replay::Outcome& outcome);

struct Process {
  int status = 0;
  std::string out;
  std::string err;
};

/// What the program does with these arguments.
Process inflight(const std::vector<std::string>& arguments);

}  // namespace inflight::test
