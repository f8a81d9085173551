#include "replay/search/variants.h"

#include "replay/search/exploration.h"

namespace inflight::replay {

void try_variants(Outcome& outcome, const check::Options& options) {
  for (const auto& [flag, value] : outcome.program->launch().variants) {
    if (outcome.result.verdict != check::Verdict::clean) return;
    launch::Request request{.launch = outcome.options, .check = options};
    request.check.tape = nullptr;
    launch::apply_option(request, flag, value);
    if (options.repeats && request.check.repeats != options.repeats) continue;

    Outcome variant = outcome;
    variant.options = std::move(request.launch);
    variant.program = outcome.bind(variant.options);
    variant.result = check::check(*variant.program, *variant.machine, request.check);
    explore_paths(variant, request.check, Purpose::verdict);

    std::vector<check::Finding> findings = outcome.result.findings;
    for (check::Finding& finding : variant.result.findings) {
      if (finding.severity == check::Severity::warning) continue;
      finding.witness.insert(finding.witness.begin(), {flag, value});
      findings.push_back(std::move(finding));
    }
    check::revise(outcome.result, std::move(findings), options);
  }
}

}  // namespace inflight::replay
