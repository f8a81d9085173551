#pragma once

#include <map>
#include <memory>
#include <optional>

#include "frontend/amdgpu/kernel.h"
#include "frontend/simt/lane_memory.h"
#include "frontend/simt/wave.h"

namespace inflight::amdgpu {

class InstructionForms;
class WaveTerms;

/// What the waves of one workgroup share.
struct WorkgroupState {
  struct LdsBarrier {
    Barrier barrier;
    std::uint64_t initial_word = 0;
    std::int64_t arrivals = 0;
  };

  struct NamedBarrier {
    std::uint32_t generation = 0;
    std::uint32_t members = 0;
    bool used = false;
  };

  simt::Scratchpad lds;
  std::map<Address, LdsBarrier> lds_barriers;
  std::map<Address, std::uint32_t> lds_barrier_generations;
  std::map<std::uint32_t, NamedBarrier> named_barriers;
  /// By barrier id, the first phase that has had no signal.
  std::map<std::uint32_t, std::int64_t> unsignalled_phase;
  /// The same for the cluster's barrier, which its workgroups share.
  std::shared_ptr<std::int64_t> unsignalled_cluster_phase;

  std::uint32_t rank_in_cluster = 0;
  /// The line of a copy that may or may not arrive at a barrier in LDS; else 0.
  unsigned unknown_arrival = 0;
};

class Wave final : public simt::Wave {
 public:
  Wave(simt::LaunchState& launch, WaveIndex index, Kernel& kernel,
       std::shared_ptr<WorkgroupState> workgroup, Registers start);

  const Op& next() override { return yield(*this); }
  std::span<const Op* const> next_few(std::span<const Op*> room) override;

  std::unique_ptr<simt::Wave> rehearsal() const override;
  std::optional<simt::Role> fetch() override;
  void execute() override;
  simt::Guesses::Place place() const override { return code_.place(*instruction_); }
  /// A scalar instruction has a single lane.
  LaneMask lanes() const override {
    return instruction_->opcode->memory.is_scalar() ? 1 : registers.exec();
  }
  simt::LaneAccess access() const override;
  void receive(LaneMask lanes, const Scalar& value) override;
  std::optional<FlagUpdate> flag_update(unsigned lane) const override;
  MemoryScope invalidated_scope() const override {
    return instruction_->opcode->memory.is_scalar() ? invalidated_scalar : invalidated_vector;
  }
  void list_operands(unsigned lane, std::vector<std::int64_t>& values) const override;

  simt::Usage usage() const override;
  simt::UsageKey usage_key() const override;

  simt::RegisterValue save(unsigned number) override;
  void restore(unsigned number, const simt::RegisterValue& value) override;
  void interpret() override;
  void compute() override { instruction_->run(*this, *instruction_); }
  std::optional<simt::GlobalReach> global_reach() override;
  std::optional<std::uint64_t> state_digest() override;

  /// Yields a load or store of LDS as the instruction's only Op.
  void emit_lds_access(const Footprint& bytes, bool is_load);
  /// Emits an ALU instruction whose vector registers are known only now.
  Op& emit_with_registers(std::span<const RegisterRange> reads,
                          std::span<const RegisterRange> writes);

  /// Makes it part of a search.
  void follow_terms(InstructionForms& forms);
  /// Null unless it is.
  WaveTerms* terms() const;

  bool is_copying() const { return instruction_->opcode->role == simt::Role::copy; }
  Kernel& kernel() const { return kernel_; }
  simt::LanePatterns& patterns() const { return kernel_.patterns(); }
  const Target& target() const { return kernel_.target(); }
  WorkgroupState& workgroup() const { return *workgroup_; }

  /// Whether the latest write to EXEC needed a guess, and what the latest guess depended on.
  bool exec_is_fresh_guess() const { return exec_is_fresh_guess_; }
  bool exec_follows_guess() const {
    return (registers.scalar(sgpr::kExec).inputs & simt::Inputs::kGuessed) != 0;
  }
  InputSet guess_inputs() const { return guess_inputs_; }

  Registers registers;
  state::KnownMemory scratch;
  std::uint32_t joined_barrier = 0;
  /// The barrier whose wait delivers SCC.
  std::optional<int> awaits_first_signal;
  bool is_in_replay_mode = false;
  /// Since the latest instruction that ends replays.
  bool has_accessed_memory = false;
  /// The widest invalidation of each cache so far. A rehearsal starts with none.
  MemoryScope invalidated_vector = MemoryScope::wave;
  MemoryScope invalidated_scalar = MemoryScope::wave;

 private:
  friend simt::Wave;

  void step();
  void settle_exec();
  void execute_accompanied();

  Kernel& kernel_;
  Code& code_;
  std::uint32_t code_size_;
  std::shared_ptr<WorkgroupState> workgroup_;
  const Instruction* instruction_ = nullptr;
  std::vector<RegisterRange> computed_registers_;
  LaneMask present_lanes_;
  InputSet guess_inputs_ = 0;
  bool exec_is_fresh_guess_ = false;
};

}  // namespace inflight::amdgpu
