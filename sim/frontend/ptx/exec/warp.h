#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <memory>

#include "frontend/ptx/exec/paths.h"
#include "frontend/ptx/exec/registers.h"
#include "frontend/ptx/kernel.h"
#include "frontend/ptx/lanes/thread_groups.h"
#include "frontend/simt/lane_memory.h"
#include "frontend/simt/wave.h"

namespace inflight::ptx {

/// What the warps of one workgroup share.
struct WorkgroupState {
  WorkgroupIndex index = 0;
  std::vector<WorkgroupState>* cluster = nullptr;
  simt::Scratchpad shared;
  /// The mbarriers that have been initialised, by address, and whether each is still valid.
  std::map<Address, bool> mbarriers;
  /// The first column and the size of each block of tensor memory.
  std::map<std::uint32_t, std::uint32_t> tensor_blocks;
  std::uint32_t largest_next_allocation = UINT32_MAX;
  /// In the first of a cluster: how often that has tried to take over another's work.
  std::uint32_t cancellations = 0;

  std::uint32_t rank() const { return index % cluster->size(); }
};

/// What a warp's earlier instructions mean for its later ones.
struct History {
  bool fenced_since_arrival = false;
  /// By register: 1 if the latest wgmma to use it took it for A, or else that one's columns.
  std::vector<std::uint16_t> wgmma_parts;
  /// The widest scope of a fence since the latest plain store to global memory.
  std::optional<MemoryScope> fenced_since_store;
  /// That of the latest read of a flag, which a fence needs to acquire it.
  MemoryScope read_scope = MemoryScope::cluster;
  bool synchronised_since_tensor_fence = false;
  bool fenced_for_wgmma = false;
  bool issued_wgmma = false;
  bool ahead_of_warpgroup = false;
  /// Registers of a wgmma that something else has used since the latest wgmma.fence.
  std::vector<bool> unfenced_registers;
};

class Warp final : public simt::Wave {
 public:
  Warp(simt::LaunchState& launch, Kernel& kernel, std::shared_ptr<WorkgroupState> workgroup,
       Registers start, LaneMask lanes, unsigned number);

  const Op& next() override { return yield(*this); }
  std::span<const Op* const> next_few(std::span<const Op*> room) override;

  std::unique_ptr<simt::Wave> rehearsal() const override;
  std::optional<simt::Role> fetch() override;
  void execute() override;
  simt::Guesses::Place place() const override {
    return {code_.graph(), code_.index_of(*instruction_)};
  }
  LaneMask lanes() const override { return lanes_; }
  simt::LaneAccess access() const override;
  void receive(LaneMask lanes, const Scalar& value) override;
  std::optional<FlagUpdate> flag_update(unsigned lane) const override;
  bool acquires() const override { return instruction().has.acquire; }
  void list_operands(unsigned lane, std::vector<std::int64_t>& values) const override;

  /// Another cluster has taken over its work, so it goes straight to the kernel's end.
  void cancel() {
    paths.jump(paths.live_lanes(), static_cast<std::uint32_t>(code_.instructions().size() - 1));
  }
  /// Makes it part of a search.
  void follow_terms();
  void interpret() override;
  simt::Usage usage() const override;
  simt::UsageKey usage_key() const override;

  simt::RegisterValue save(unsigned number) override { return registers.save(number); }
  void restore(unsigned number, const simt::RegisterValue& value) override {
    registers.restore(number, value);
  }
  void compute() override { instruction_->run(*this, *instruction_); }
  std::optional<simt::GlobalReach> global_reach() override;
  std::optional<std::uint64_t> state_digest() override;

  const Instruction& instruction() const { return *instruction_; }
  unsigned first_lane() const { return simt::first_lane(lanes_); }
  /// Nonzero if it is not known whether the lanes run it: the inputs that this depends on.
  InputSet doubt() const { return doubt_; }
  /// The warp's place in its workgroup.
  unsigned number() const { return number_; }

  /// The low 64 bits of a value that the replay cannot do without.
  std::uint64_t require(const Operand& operand, unsigned lane, std::string_view what) const {
    return Wave::require(registers.read_lane(operand, lane), what, UINT64_MAX);
  }
  std::uint32_t require_word(const Operand& operand, unsigned lane, std::string_view what) const {
    return static_cast<std::uint32_t>(require(operand, lane, what));
  }
  /// An error is reported for each line, and anything else once.
  void remark(Remark::Level level, std::string_view kind, std::string_view message) const;

  /// The workgroup of the cluster that a footprint or a barrier names, or else the warp's own.
  WorkgroupState& owner(std::optional<WorkgroupIndex> peer) const {
    return peer ? (*workgroup_->cluster)[*peer % workgroup_->cluster->size()] : *workgroup_;
  }

  Kernel& kernel() const { return kernel_; }
  const Target& target() const { return kernel_.target(); }
  WorkgroupState& workgroup() const { return *workgroup_; }

  Registers registers;
  Paths paths;
  History history;
  LaneOrder lane_order;
  ThreadGroups lane_copies;
  ThreadGroups bulk_stores;
  UnusedLoads unused_loads;
  state::KnownMemory local;

 private:
  friend simt::Wave;

  void step();
  void finish_uneven();
  void apply_guard();
  void begin_with_terms();
  void begin_accompanied();
  void note_ways();
  LaneMask guess_guard(LaneMask unsure, InputSet inputs);
  void note_matrix_registers();

  Kernel& kernel_;
  const Code& code_;
  std::shared_ptr<WorkgroupState> workgroup_;
  unsigned number_;
  const Instruction* instruction_ = nullptr;
  LaneMask lanes_ = 0;
  InputSet doubt_ = 0;
};

/// A warp's registers at its start: %tid and its like are set, and the rest are unknown.
Registers start_registers(Kernel& kernel, WorkgroupIndex workgroup, unsigned warp);
/// Tells the lead which of those depend on the workgroup, in a launch with no clusters.
void place_followers(Kernel& kernel, simt::Lead& lead);

}  // namespace inflight::ptx
