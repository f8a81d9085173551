#pragma once

#include "frontend/mosaic/module.h"

/// Generic syntax tells operands apart by position, and custom syntax by keyword. These give both
/// the same roles. They throw TextError.
namespace inflight::mosaic {

void name_generic_operands(Operation& operation);
/// On entry, an operand's role is the keyword or opening bracket before it, if any.
void name_custom_operands(Operation& operation);

}  // namespace inflight::mosaic
