#pragma once

#include <map>
#include <string>

#include "frontend/ptx/exec/instruction.h"
#include "frontend/simt/arguments.h"

/// A tensor map is 128 opaque bytes. Here they have a layout of our own, kept in known memory, so a
/// map can be built, edited and copied as a kernel would do it.
namespace inflight::ptx {

/// What one tensor copy moves.
struct TensorBox {
  std::uint64_t bytes = 0;  ///< In shared memory, where it is dense.
  Footprint global;
  /// The map's own bytes, which the copy reads while it runs. Empty for a parameter.
  Footprint map;
  /// The same bytes without their padding, which is what an mbarrier is paid.
  std::uint64_t moved = 0;
};

/// For an operand "[map, {coordinates}]".
TensorBox read_box(Warp& warp, const Operand& tensor, unsigned lane);

/// Writes the boxes that --tensor-map gives. Throws InputError.
void place_tensor_maps(const Function& kernel, simt::Arguments& arguments,
                       const std::map<std::string, std::string>& boxes);

}  // namespace inflight::ptx
