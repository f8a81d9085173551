#pragma once

#include "frontend/mosaic/module.h"

namespace inflight::mosaic {

/// Removes arithmetic, views and loads whose results nothing uses, as the TPU compiler will. The
/// serialised module still has them, such as a load before every store.
void remove_dead_code(Module& module);

}  // namespace inflight::mosaic
