#pragma once

#include <memory>

#include "frontend/trace/outline.h"
#include "frontend/trace/script.h"
#include "op/input.h"

namespace inflight::trace {

/// Every word that can start a line.
std::vector<std::string> statement_names();

std::unique_ptr<Script> compile(const Outline& outline, const Machine& machine,
                                const LaunchOptions& options);

}  // namespace inflight::trace
