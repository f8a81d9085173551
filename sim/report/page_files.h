#pragma once

#include <span>

#include "text/embedded_file.h"

namespace inflight {

/// The files of sim/report/web/, and the plotting library.
std::span<const EmbeddedFile> page_files();

}  // namespace inflight
