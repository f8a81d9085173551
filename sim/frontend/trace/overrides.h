#pragma once

#include "frontend/trace/outline.h"
#include "frontend/trace/reader.h"

/// Where the command line overrides a trace's declarations. Failures throw TextError.
namespace inflight::trace {

/// Every -D must name a parameter.
void require_parameters(const Outline& outline, const LaunchOptions& options);
/// What -D gives a parameter, read with the names that `in` has in scope.
std::optional<std::int64_t> given_parameter(const Reader& in, const std::string& name);
/// The launch before any declaration.
Launch initial_launch(const Machine& machine, const LaunchOptions& options);
void apply_data(Script& script, const LaunchOptions& options);
void apply_aliases(Script& script, const LaunchOptions& options);

}  // namespace inflight::trace
