#include "frontend/amdgpu/program.h"

#include "frontend/amdgpu/address_map.h"
#include "frontend/amdgpu/start_state.h"
#include "frontend/amdgpu/waits.h"
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu {
namespace {

class KernelExecution final : public Execution {
 public:
  explicit KernelExecution(Kernel& kernel) : state_(kernel) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex index) override {
    Kernel& kernel = state_.kernel;
    const auto workgroup = std::make_shared<WorkgroupState>();
    const auto members = static_cast<std::uint32_t>(volume(kernel.geometry().cluster));
    workgroup->cluster = index / members;
    workgroup->rank_in_cluster = index % members;
    std::vector<std::unique_ptr<Stream>> waves;
    waves.reserve(kernel.launch().waves);
    for (std::uint32_t wave = 0; wave < kernel.launch().waves; ++wave) {
      waves.push_back(std::make_unique<Wave>(state_, workgroup, start_state(kernel, index, wave)));
    }
    return waves;
  }

  std::vector<Remark> remarks() const override {
    const auto& statements = state_.kernel.code().listing().statements();
    std::vector<Remark> all = state_.kernel.assumptions();
    std::ranges::move(state_.guesses.remarks([&](std::uint32_t n) { return statements[n].line; }),
                      std::back_inserter(all));
    for (const auto& [key, warning] : state_.warnings) all.push_back(warning);
    return all;
  }

 private:
  LaunchState state_;
};

class KernelProgram final : public Program {
 public:
  KernelProgram(const Listing& listing, const Listing::Function& function, const Machine& machine,
                const LaunchOptions& options)
      : listing_(listing), kernel_(std::make_unique<Kernel>(listing, function, machine, options)) {}

  const SourceFile& source() const override { return listing_.source(); }
  const Launch& launch() const override { return kernel_->launch(); }
  std::unique_ptr<Execution> execute() const override {
    return std::make_unique<KernelExecution>(*kernel_);
  }

  std::string origin(unsigned line) const override { return listing_.origin(line); }
  std::string buffer_name(std::uint64_t region) const override {
    if (region == region_of(address_map::kClusterBarriers)) return "cluster_barrier";
    return kernel_->arguments().buffer_name(region);
  }
  std::string barrier_name(std::uint32_t id) const override {
    return kernel_->barriers().name_of(id);
  }
  std::string register_name(unsigned number) const override {
    return amdgpu::register_name(number, kernel_->target().is_gfx9);
  }
  std::string spell(const Wait& wait) const override { return spell_wait(wait, kernel_->target()); }
  std::string remedy(InputSet unknown) const override { return kernel_->inputs().remedy(unknown); }

 private:
  const Listing& listing_;
  std::unique_ptr<Kernel> kernel_;  // running it fills its caches, and changes nothing else
};

}  // namespace

std::unique_ptr<Program> make_program(const Listing& listing, const Listing::Function& function,
                                      const Machine& machine, const LaunchOptions& options) {
  return std::make_unique<KernelProgram>(listing, function, machine, options);
}

}  // namespace inflight::amdgpu
