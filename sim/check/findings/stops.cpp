#include "check/findings/stops.h"

#include <fmt/core.h>

#include "check/findings/kinds.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::check {
namespace {

Finding seemingly_endless(unsigned line, std::string_view symptom) {
  return {Severity::incomplete, std::string(kind::kEndlessLoop), line,
          fmt::format("a workgroup {}; if the loop does end, give smaller arguments or a larger "
                      "--max-instructions",
                      symptom)};
}

}  // namespace

Finding circling_loop(unsigned line) {
  return {Severity::incomplete, std::string(kind::kEndlessLoop), line,
          "this loop never ends: every wave comes back to the same state again and again"};
}

Finding instruction_limit_reached(unsigned line, std::uint64_t limit) {
  return seemingly_endless(
      line, fmt::format("is still running here after {} instructions", with_commas(limit)));
}

Finding signal_limit_reached(unsigned line) {
  return seemingly_endless(line, "has piled up more signals than the check can hold");
}

Finding finding_limit_reached(unsigned line, std::uint64_t limit) {
  return {Severity::incomplete, std::string(kind::kUnsupported), line,
          fmt::format("the check stops here, at its limit of {} findings", with_commas(limit))};
}

void Deadlock::add_wave(unsigned line, const std::function<std::string()>& describe) {
  if (waves_at_[line]++ == 0) firsts_.push_back({line, describe()});
}

Finding Deadlock::finding(std::uint64_t queued, std::uint64_t slots) const {
  std::vector<Note> notes = firsts_;
  for (Note& note : notes) {
    const std::uint64_t others = waves_at_.at(note.line) - 1;
    if (others > 0) note.text += fmt::format(" (and {} here)", counted(others, "more wave"));
  }
  if (queued > 0) {
    notes.push_back({0, fmt::format("{} cannot start, because waiting ones hold all {} slots",
                                    counted(queued, "workgroup"), slots)});
  }
  return {Severity::error,
          std::string(kind::kDeadlock),
          notes.front().line,
          notes.front().text,
          {notes.begin() + 1, notes.end()}};
}

}  // namespace inflight::check
