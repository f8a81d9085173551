#pragma once

#include "frontend/ptx/exec/warp.h"

namespace inflight::ptx {

/// One lane's use of an mbarrier.
struct Mbarrier {
  /// Reports the use of a barrier that is not valid.
  Mbarrier(const Warp& warp, const Operand& address, unsigned lane);
  Mbarrier(const Warp& warp, const Footprint& place);

  /// The access to its eight bytes that `operation` makes. It conflicts only with their
  /// initialisation, their invalidation and their use for data.
  Transfer access(OperationId operation, bool extends = true) const {
    return {.operation = operation,
            .extends = extends,
            .atomicity = Transfer::Atomicity::atomic,
            .destination = bytes};
  }

  Footprint bytes;
  Barrier barrier;
};

/// The workgroups of the cluster that a multicast goes to.
std::uint16_t multicast_mask(const Warp& warp, const Operand& mask, unsigned lane);

/// Emits a copy that pays its bytes to an mbarrier.
void emit_paying(Warp& warp, Transfer copy, const Mbarrier& mbarrier);

/// Whether a failed `test` of a barrier only ever leads to the same test again or, after some
/// tries, out of the kernel. Such a loop is a blocking wait; any other test is a peek.
bool is_polled(const Code& code, const Instruction& test);

/// Whether every way on from a `test` meets an acquiring fence before it meets a load.
bool is_fenced_before_loads(const Code& code, const Instruction& test);

}  // namespace inflight::ptx
