#pragma once

#include <string>
#include <vector>

#include "check/check.h"

namespace inflight::replay {

/// A kind of finding, from the check, a front end or a chip's rules.
struct Kind {
  std::string name;
  std::string meaning;
  /// Code goes unchecked after it, so it cannot be made a warning or be ignored.
  bool cuts_short = false;
};

std::vector<Kind> kinds_on(const Machine& machine);
/// Throws InputError if `options` set a severity that cannot be set.
void require_valid_severities(const check::Options& options, const Machine& machine);

}  // namespace inflight::replay
