#include "report/caveats.h"

#include <fmt/core.h>

#include "text/strings.h"

namespace inflight::report {

std::vector<check::Note> caveats(const replay::Outcome& outcome) {
  const check::Result& result = outcome.result;
  const Machine& machine = *outcome.machine;
  std::vector<check::Note> notes = result.assumptions;
  if (result.unchecked_accesses > 0) {
    notes.push_back({0, fmt::format("{} went unchecked, for want of an address: {}",
                                    counted(result.unchecked_accesses, "global transfer"),
                                    outcome.program->remedy(result.unchecked_inputs))});
  }
  if (!outcome.profile) return notes;
  if (!machine.validated) {
    notes.push_back({0, fmt::format("no hardware has validated {}: its cycles are for comparison, "
                                    "not prediction",
                                    machine.name)});
  }
  const std::uint32_t units = machine.units * outcome.program->launch().devices;
  if (2 * outcome.profile->units_used < units) {
    notes.push_back({0, fmt::format("the grid uses {} of {} units; the best depth differs under "
                                    "load (--grid full)",
                                    outcome.profile->units_used, units)});
  }
  return notes;
}

}  // namespace inflight::report
