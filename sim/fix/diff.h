#pragma once

#include <string>

#include "fix/draft.h"

namespace inflight::fix {

/// From the original to the draft, as `patch -p0` takes it. Empty if they are the same.
std::string unified_diff(const Draft& draft);

}  // namespace inflight::fix
