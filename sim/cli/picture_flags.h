#pragma once

#include <vector>

#include "cli/command.h"
#include "report/pictures.h"

namespace inflight::cli {

std::vector<Flag> picture_flags(report::PictureOptions& options);

}  // namespace inflight::cli
