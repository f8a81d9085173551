#include <inflight/memory.h>

#include "cause/diagnosis.h"
#include "check/advice/kept_waits.h"
#include "model/memory/memory_binder.h"
#include "replay/formats.h"
#include "replay/replay.h"
#include "report/json_report.h"
#include "report/text_report.h"

namespace inflight {
inline namespace v1 {
namespace {

Report::Verdict public_verdict(check::Verdict verdict) {
  switch (verdict) {
    case check::Verdict::clean: return Report::Verdict::clean;
    case check::Verdict::hazard: return Report::Verdict::hazard;
    case check::Verdict::deadlock: return Report::Verdict::deadlock;
    default: return Report::Verdict::incomplete;
  }
}

Report public_report(const replay::Outcome& outcome) {
  Report report{.verdict = public_verdict(outcome.result.verdict),
                .instructions = outcome.result.instructions,
                .text = report::text_report(outcome, report::Style()),
                .json = report::json_report(outcome)};
  for (const check::Finding& finding : outcome.result.findings) {
    report.findings.push_back(
        {std::string(name_of(finding.severity)), finding.kind, finding.lines(), finding.message});
  }
  if (outcome.profile) {
    report.cycles = outcome.profile->cycles;
    report.stalls = outcome.profile->stalls;
  }
  return report;
}

Report replay_file(const std::string& path, const std::vector<std::string>& options, bool timed,
                   const model::MemoryBinder* memory = nullptr) try {
  launch::Request request;
  launch::apply_options(request, options);
  replay::Outcome outcome = replay::bind(replay::open_input(path), request);
  timed ? replay::add_check_and_timing(outcome, request.check, {}, memory)
        : replay::add_check(outcome, request.check);
  cause::diagnose(outcome, request.check);
  check::keep_unchecked_waits(outcome.result);
  return public_report(outcome);
} catch (const std::runtime_error& error) {
  throw Error(error.what());
}

}  // namespace

Report check_file(const std::string& path, const std::vector<std::string>& options) {
  return replay_file(path, options, false);
}

Report run_file(const std::string& path, const std::vector<std::string>& options) {
  return replay_file(path, options, true);
}

Report run_file(const std::string& path, const std::vector<std::string>& options,
                const BindMemory& bind_memory) {
  return run_file(path, options, bind_memory, {});
}

Report run_file(const std::string& path, const std::vector<std::string>& options,
                const BindMemory& bind_memory, const Binding& binding) {
  const model::MemoryBinder binder{bind_memory, binding.non_blocking, binding.burst_bytes,
                                   binding.size, binding.observed_units};
  return replay_file(path, options, true, &binder);
}

}  // namespace v1
}  // namespace inflight
