#pragma once

#include <functional>

#include "sweep/answer.h"
#include "sweep/executor.h"
#include "sweep/study.h"

namespace inflight::sweep {

struct Progress {
  enum class Stage : std::uint8_t { building, replaying };
  Stage stage = Stage::building;
  std::size_t total = 0;
  std::size_t done = 0;
  std::size_t saved = 0;  ///< Those done that an earlier sweep had saved.
};

using OnBuild = std::function<void(const std::vector<std::string>& words)>;

/// What `inflight sweep` does. Builds run on this machine, within `build_limits`.
/// `on_build` hears of each command before any of them runs.
/// Throws InputError for a fault in the study, or one that all its points share.
Answer run_study(const Study& study, const Executor& executor,
                 const process::ChildLimits& build_limits,
                 const std::function<void(const Progress&)>& on_progress, const OnBuild& on_build);

}  // namespace inflight::sweep
