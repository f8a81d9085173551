#pragma once

#include <string>

#include "launch/request.h"
#include "replay/outcome.h"

namespace inflight::replay {

/// A value for each input that the check turns out to need and that the user left open. The outcome
/// need not have a program yet.
///
/// A file with no metadata does not say what its arguments are, so this goes by what they do in
/// short trial runs. Those that steer the code get the values that take it furthest, up to a few
/// trips of each loop; a search starts from those. Of those behind an on-chip address, the one that
/// acts as its base gets a region of its own, and the rest get zero, unless that could hide a
/// conflict.
std::vector<Assumption> assume_inputs(const Outcome& outcome);

/// The option that a key such as "--arg 5={}" makes with a value.
launch::Option option_from(const std::string& key, std::int64_t value);

}  // namespace inflight::replay
