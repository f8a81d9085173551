#include "frontend/amdgpu/address_map.h"
#include "frontend/amdgpu/asm/wait_editor.h"
#include "frontend/amdgpu/kernel.h"
#include "frontend/amdgpu/memory/caches.h"
#include "frontend/amdgpu/sync/outlines.h"
#include "frontend/amdgpu/sync/waits.h"
#include "frontend/amdgpu/terms/instruction_forms.h"
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu {
namespace {

class KernelExecution final : public simt::LaunchState {
 public:
  KernelExecution(Kernel& bound, Outlines& outlines)
      : LaunchState(bound, bound.code().listing().statements().size()),
        kernel_(bound),
        outlines_(outlines) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex index) override {
    const auto workgroup = std::make_shared<WorkgroupState>();
    workgroup->rank_in_cluster = index % kernel_.launch().cluster;
    if (workgroup->rank_in_cluster == 0) cluster_phase_ = std::make_shared<std::int64_t>();
    workgroup->unsignalled_cluster_phase = cluster_phase_;
    const std::shared_ptr<simt::Followers> followers = take_followers();
    std::vector<std::unique_ptr<Stream>> waves(kernel_.launch().waves);
    for (std::uint32_t wave = 0; wave < waves.size(); ++wave) {
      auto made = std::make_unique<Wave>(*this, index * kernel_.launch().waves + wave, kernel_,
                                         workgroup, start_state(kernel_, index, wave));
      if (kernel_.options().search != nullptr) made->follow_terms(forms_);
      if (followers) place_followers(kernel_, made->lead(followers));
      waves[wave] = std::move(made);
    }
    return waves;
  }

  /// Those of the kernel, and of each function that it was seen to call.
  std::vector<Waypoint> waypoints() const override {
    std::vector<Waypoint> all;
    for (const Listing::Function& function : kernel_.code().listing().functions()) {
      if (&function != &kernel_.function() && !coverage.has_any(function.begin, function.end))
        continue;
      for (std::uint32_t statement = function.begin; statement < function.end; ++statement) {
        const Instruction& instruction = kernel_.code().at(statement);
        coverage.list(statement, instruction.line(), !instruction.waits.empty(),
                      instruction.opcode->flow == Flow::branch, all);
      }
    }
    return all;
  }

  std::vector<std::shared_ptr<const Outline>> outlines() const override {
    return outlines_.of(kernel_, coverage);
  }

 private:
  bool can_lead() const override { return kernel_.options().registers.empty(); }

  Kernel& kernel_;
  Outlines& outlines_;
  std::shared_ptr<std::int64_t> cluster_phase_;

  InstructionForms forms_{kernel_.code().listing()};
};

class AmdgpuProgram final : public simt::KernelProgram<Kernel> {
 public:
  using KernelProgram::KernelProgram;
  std::unique_ptr<Execution> execute() const override {
    return std::make_unique<KernelExecution>(*kernel_, outlines_);
  }

  std::string origin(unsigned line) const override {
    return kernel_->code().listing().origin(line);
  }

  std::vector<Frame> frames(unsigned line) const override {
    return kernel_->code().listing().frames(line);
  }
  std::string way_to_frames() const override {
    return "give assembly that was compiled with -gline-tables-only, or by Triton without "
           "TRITON_DISABLE_LINE_INFO";
  }
  bool counts_marks(unsigned line) const override {
    return kernel_->code().listing().follows_wait_for_marks(line);
  }
  unsigned marks_between(unsigned from, unsigned to) const override {
    return kernel_->code().listing().marks_between(from, to);
  }

  std::string barrier_name(std::uint32_t id) const override {
    return kernel_->barriers().name_of(id);
  }
  std::string register_name(unsigned number) const override {
    return amdgpu::register_name(number, kernel_->target().generation.has_accumulators);
  }
  std::string spell(const Wait& wait) const override { return spell_wait(wait, kernel_->target()); }

  std::string spell_scope(MemoryScope scope) const override {
    return amdgpu::spell_scope(scope, kernel_->target());
  }
  std::string spell_upkeep(const std::string& operation, MemoryScope scope) const override {
    return amdgpu::spell_upkeep(operation, scope, kernel_->target());
  }
  std::unique_ptr<WaitEditor> wait_editor() const override {
    return make_wait_editor(kernel_->code().listing(), kernel_->target());
  }

 private:
  mutable Outlines outlines_;
};

}  // namespace

std::unique_ptr<Program> make_program(std::shared_ptr<DecodedListing> decoded,
                                      const Listing::Function& function,
                                      const LaunchOptions& options) {
  return std::make_unique<AmdgpuProgram>(
      std::make_unique<Kernel>(std::move(decoded), function, options));
}

}  // namespace inflight::amdgpu
