#pragma once

#include <vector>

#include "replay/survey.h"

namespace inflight::report {

/// What a reader must know before relying on the verdict or the cycles.
std::vector<check::Note> caveats(const replay::Outcome& outcome);
std::vector<check::Note> caveats(const replay::Survey& survey);
/// A sentence each for the waits, and the two ways out of branches, that no launch came to.
std::vector<std::string> unreached_text(const check::Result& result);

}  // namespace inflight::report
