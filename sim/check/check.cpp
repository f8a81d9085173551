#include "check/check.h"

#include <fmt/core.h>

#include "check/kinds.h"
#include "check/pass.h"

namespace inflight::check {

Result check(const Program& program, const Machine& machine, const Options& options) {
  constexpr int kMaxPasses = 64;
  Options quiet = options;
  quiet.on_op = nullptr;

  Foresight foresight;
  for (int count = 1;; ++count) {
    PassOutcome outcome = run_pass(program, machine, quiet, foresight);
    const bool settled = outcome.settles(foresight);
    if (!settled && count < kMaxPasses) {
      foresight = std::move(outcome.foresight);
      continue;
    }
    if (options.on_op) run_pass(program, machine, options, foresight);
    if (!settled) {
      outcome.result.verdict = std::max(outcome.result.verdict, Verdict::incomplete);
      outcome.result.findings.push_back(
          {Severity::incomplete, std::string(kind::kUnsupported), 0,
           fmt::format("the order of signals had not settled after {} passes", kMaxPasses)});
    }
    return std::move(outcome.result);
  }
}

}  // namespace inflight::check
