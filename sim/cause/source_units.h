#pragma once

#include <optional>

#include "cause/history.h"
#include "cause/sources.h"
#include "check/result.h"

namespace inflight::cause {

/// Whether the source of a wait's line counts groups or marks, which the compiler has turned into
/// a count of instructions.
bool has_own_units(const Sources& sources, unsigned line);

/// The wait and its advice in those units, if the history shows what they are.
std::optional<check::SourceWait> in_own_units(const check::WaitUse& wait, const Sources& sources,
                                              const History& history, const Machine& machine);

}  // namespace inflight::cause
