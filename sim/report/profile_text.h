#pragma once

#include <string>

#include "replay/outcome.h"

namespace inflight::report {

/// Where the time went, within one screen.
std::string profile_text(const replay::Outcome& outcome, const profile::Profile& profile);

}  // namespace inflight::report
