#pragma once

#include "replay/survey.h"

namespace inflight::fix {

/// A survey in which, if it is clean, each launch also has the cycles that it takes once the waits
/// are loosened. `timed` must check and time an outcome.
replay::Survey survey_with_savings(const std::shared_ptr<const Input>& input,
                                   const replay::Plan& plan, const replay::Examine& timed);

}  // namespace inflight::fix
