#pragma once

#include <gmock/gmock.h>

#include "check/cases.h"
#include "launch/option_values.h"

namespace inflight::test {

/// Expects an error of this kind, which the options of its witness show again. Returns those.
inline std::string witness_of(const std::string& text, const std::string& kind,
                              const std::string& flags = "") {
  const replay::Outcome outcome = check_text(text, flags);
  const auto found = std::ranges::find(outcome.result.findings, kind, &check::Finding::kind);
  if (found == outcome.result.findings.end()) {
    ADD_FAILURE() << "no " << kind << " in\n" << report_of(outcome);
    return {};
  }
  const std::string witness = launch::join_words(found->witness);
  const replay::Outcome again = check_text(text, flags + " " + witness);
  EXPECT_THAT(kinds_in(again), testing::Contains(kind)) << witness << '\n' << report_of(again);
  return witness;
}

inline void expect_clean(const std::string& text, const std::string& flags = "") {
  const replay::Outcome outcome = check_text(text, flags);
  EXPECT_EQ(distinct_kinds(outcome), "") << report_of(outcome) << text;
}

}  // namespace inflight::test
