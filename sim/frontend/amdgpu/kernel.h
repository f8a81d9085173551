#pragma once

#include <memory>
#include <optional>

#include "frontend/amdgpu/decode/code.h"
#include "frontend/amdgpu/memory/tensor_tiles.h"
#include "frontend/amdgpu/registers.h"
#include "frontend/amdgpu/sync/barrier_names.h"
#include "frontend/simt/interned_accesses.h"
#include "frontend/simt/kernel.h"
#include "frontend/simt/lead.h"

namespace inflight::amdgpu {

/// A listing's instructions for one machine. No launch changes them, so kernels may share it.
struct DecodedListing {
  DecodedListing(const Listing& listing, const Machine& machine, bool takes_shortcuts)
      : target(machine), code(listing, target, takes_shortcuts) {}
  DecodedListing(const DecodedListing&) = delete;
  DecodedListing& operator=(const DecodedListing&) = delete;

  Target target;
  Code code;
};

/// One function of a listing, bound to a launch and a machine.
class Kernel final : public simt::Kernel {
 public:
  Kernel(std::shared_ptr<DecodedListing> decoded, const Listing::Function& function,
         LaunchOptions options);

  const Listing::Function& function() const { return function_; }
  const Target& target() const { return target_; }
  /// The bytes of LDS that a workgroup has.
  std::uint64_t lds_bytes() const { return lds_bytes_; }
  /// The kernel expects dynamic LDS, and the launch does not say how much.
  bool lacks_lds_size() const { return lacks_lds_size_; }
  /// How many a workgroup has been allocated.
  int named_barriers() const { return named_barriers_; }
  /// The registers that every wave starts from, before it is given its ids.
  const Registers& common_registers() const { return *common_registers_; }

  // Caches, filled as waves run.
  Code& code() { return code_; }
  BarrierNames& barriers() { return barriers_; }
  TensorTiles& tensor_tiles() { return tensor_tiles_; }
  simt::InternedAccesses& lds_accesses() { return lds_accesses_; }
  /// By scalar register, the word of the arguments that it starts with.
  std::map<unsigned, Address> preloaded_arguments;

 private:
  void size_registers();
  void size_lds();
  void read_modes();

  launch::CompiledFor compiled_for() const;
  void check_branch_options();

  const Listing::Function& function_;
  std::shared_ptr<DecodedListing> decoded_;
  Target target_;
  Code& code_;
  std::uint64_t lds_bytes_ = 0;
  bool lacks_lds_size_ = false;
  int named_barriers_ = 0;
  std::optional<Registers> common_registers_;
  TensorTiles tensor_tiles_;
  simt::InternedAccesses lds_accesses_;
  BarrierNames barriers_;
};

/// The kernel's explicit arguments, its hidden ones and its dispatch packet.
simt::Arguments place_arguments(Kernel& kernel, simt::Inputs& inputs);

/// The registers that every wave of a launch starts with. Adds the options that could set more.
Registers common_start_state(Kernel& kernel, simt::Inputs& inputs);
/// The axes along which the kernel may read its workgroup's place in the grid.
std::array<bool, 3> axes_read_by(Kernel& kernel);
/// Those, and the ids of one wave.
Registers start_state(Kernel& kernel, WorkgroupIndex workgroup, std::uint32_t wave);
/// Tells the lead which of those registers depend on the workgroup, in a launch with no clusters.
void place_followers(Kernel& kernel, simt::Lead& lead);

std::unique_ptr<Program> make_program(std::shared_ptr<DecodedListing> decoded,
                                      const Listing::Function& function,
                                      const LaunchOptions& options);

}  // namespace inflight::amdgpu
