#pragma once

#include "frontend/amdgpu/wave.h"
#include "frontend/simt/lead.h"

namespace inflight::amdgpu {

/// The two sides of a copy between global memory and LDS.
struct Copy {
  bool is_load = true;
  Footprint lds;
  Footprint global;
  std::uint64_t shuffle = 0;
  /// The workgroups of the cluster that a tensor load is multicast to.
  std::uint64_t multicast_mask = 0;

  const Footprint& source() const { return is_load ? global : lds; }
  const Footprint& destination() const { return is_load ? lds : global; }
  bool is_located() const { return lds.unknown == 0 && global.unknown == 0; }
};

/// The memories that a copy reads and writes.
std::pair<const state::KnownMemory&, state::KnownMemory&> memories_of(Wave& wave, const Copy& copy);
/// Emits the copy, and forgets what its destination held.
void start_copy(Wave& wave, const Instruction& instruction, OperationId operation,
                const Copy& copy);
/// Gives up on a chip that lacks the operation.
OperationId available(const Wave& wave, std::optional<OperationId> operation);

void run_async_copy(Wave& wave, const Instruction& instruction);
void run_tensor(Wave& wave, const Instruction& instruction);
/// Nothing unless the whole descriptor is known.
std::optional<simt::GlobalReach> tensor_reach(Wave& wave, const Instruction& instruction);

/// Each workgroup that `mask` selects asks for the same bytes, which are fetched once. So each is
/// charged for a share of the cache lines. Returns this workgroup's, or nothing if it is alone.
std::optional<Footprint> multicast_share(const Wave& wave, const Footprint& bytes,
                                         std::uint64_t mask);

}  // namespace inflight::amdgpu
