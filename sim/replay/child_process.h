#pragma once

#include <functional>
#include <string>

namespace inflight::replay {

/// Runs `work` in a forked copy of this process, and returns its result. The child never outlives
/// its parent. Throws std::runtime_error if `work` throws or the child dies.
std::string run_in_child(const std::function<std::string()>& work);

}  // namespace inflight::replay
