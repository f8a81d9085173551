#pragma once

#include <optional>
#include <string_view>

#include "config/machine.h"

/// What the trace language's chip-independent words mean on one chip. Failures throw TextError.
namespace inflight::trace {

/// The chip's operation of this name or, for `tensor`, `async_load` and `async_store`, the
/// nearest that it has.
OperationId portable_operation(const Machine& machine, std::string_view name);

/// The chip's counter of this name, or else the one that counts what gfx1250's would. None if
/// those operations need no counter here.
std::optional<CounterId> portable_counter(const Machine& machine, std::string_view name);

}  // namespace inflight::trace
