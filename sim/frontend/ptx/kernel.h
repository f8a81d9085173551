#pragma once

#include <vector>

#include "frontend/ptx/async/matrix_tiles.h"
#include "frontend/ptx/async/opaque_tensors.h"
#include "frontend/ptx/exec/code.h"
#include "frontend/ptx/lanes/unused_loads.h"
#include "frontend/ptx/ptxas/spills.h"
#include "frontend/ptx/ptxas/unrolling.h"
#include "frontend/simt/kernel.h"

namespace inflight::ptx {

/// One kernel of a module, bound to a launch and a machine.
class Kernel final : public simt::Kernel {
 public:
  Kernel(const Module& module, const Function& function, const Machine& machine,
         LaunchOptions options);

  const Module& module() const { return module_; }
  const Function& function() const { return function_; }
  const Target& target() const { return target_; }
  const Layout& layout() const { return layout_; }
  const Code& code() const { return code_; }
  /// One past the last shared address that a workgroup has.
  std::uint64_t shared_limit() const { return shared_limit_; }
  /// Whether a generic pointer could lead into shared memory.
  bool takes_shared_pointers() const { return takes_shared_pointers_; }
  /// The same scope, or a narrower one that takes in the whole launch.
  MemoryScope reach_of(MemoryScope scope) const {
    return std::min(scope, launch_.distance(0, launch_.all_workgroups() * launch_.waves - 1));
  }
  /// The barriers that wait for every warp that has not exited.
  const std::vector<std::uint32_t>& whole_barriers() const { return whole_barriers_; }
  /// If it takes over the work of clusters that have not started: the workgroups that do start.
  std::optional<std::uint32_t> starting_workgroups() const { return starting_workgroups_; }
  const std::optional<Spills>& spills() const { return spills_; }
  const std::optional<Unrolling>& unrolling() const { return unrolling_; }
  MatrixTiles& tiles() { return tiles_; }
  OpaqueTensors& opaque_tensors() { return opaque_tensors_; }
  UnusedLoads::Cache unused_loads;

 private:
  void choose_block();
  void size_scratchpads();
  void check_options() const;

  const Module& module_;
  const Function& function_;
  Target target_;
  Layout layout_;
  Code code_;

  bool takes_shared_pointers_;
  std::vector<std::uint32_t> whole_barriers_;
  std::uint64_t shared_limit_ = 0;
  std::optional<std::uint32_t> starting_workgroups_;
  MatrixTiles tiles_;
  OpaqueTensors opaque_tensors_;
  std::optional<Spills> spills_;
  std::optional<Unrolling> unrolling_;
};

}  // namespace inflight::ptx
