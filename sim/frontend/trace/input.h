#pragma once

#include <memory>

#include "op/input.h"

/// The trace language, which docs/traces.md describes.
namespace inflight::trace {

bool recognises(const SourceFile& file);
std::unique_ptr<Input> parse(SourcePtr file);

}  // namespace inflight::trace
