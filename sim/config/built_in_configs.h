#pragma once

#include <span>

#include "text/embedded_file.h"

namespace inflight {

/// The files of configs/, so that the binary finds them from any folder.
std::span<const EmbeddedFile> built_in_configs();

}  // namespace inflight
