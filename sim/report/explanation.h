#pragma once

#include <string>
#include <vector>

#include "cause/sources.h"
#include "replay/outcome.h"

namespace inflight::report {

/// The stalls of all the instructions that come from one line of the source.
struct SourceStall {
  cause::SourceLine line;
  Cycle cycles = 0;
  std::string cause;  ///< Of its longest.
};

/// Costliest first. Empty if the input has no line information.
std::vector<SourceStall> stalls_by_source(const profile::Profile& profile,
                                          const cause::Sources& sources);

/// A sentence on what would shorten a timed outcome most. Empty if that is not known.
std::string way_to_shorten(const replay::Outcome& outcome, const cause::Sources& sources);

/// The critical path, bank conflicts and stalls by source line, as tables.
std::string explanation_text(const replay::Outcome& outcome, const cause::Sources& sources);

}  // namespace inflight::report
