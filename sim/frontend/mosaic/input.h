#pragma once

#include <memory>

#include "op/input.h"
#include "text/source_file.h"

/// The front end for Mosaic, the MLIR that Pallas lowers TPU kernels to. docs/tpu.md describes it.
namespace inflight::mosaic {

bool recognises(const SourceFile& file);
/// Throws InputError.
std::unique_ptr<Input> parse(SourcePtr source);

}  // namespace inflight::mosaic
