#include "frontend/ptx/input.h"

#include <fmt/core.h>
#include <filesystem>

#include "frontend/ptx/async/barriers.h"
#include "frontend/ptx/exec/warp.h"
#include "frontend/ptx/outline.h"
#include "frontend/ptx/ptxas/cubin.h"
#include "frontend/ptx/wait_editor.h"
#include "op/launch_options.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

class PtxExecution final : public simt::LaunchState {
 public:
  PtxExecution(Kernel& bound, std::shared_ptr<const Outline>& outline)
      : LaunchState(bound, bound.code().instructions().size()), kernel_(bound), outline_(outline) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex index) override {
    const std::uint32_t rank = index % kernel_.launch().cluster;
    if (rank == 0) {
      cluster_ = std::make_shared<std::vector<WorkgroupState>>(kernel_.launch().cluster);
      for (std::uint32_t i = 0; i < cluster_->size(); ++i)
        (*cluster_)[i] = {index + i, cluster_.get()};
    }
    const std::shared_ptr<WorkgroupState> workgroup(cluster_, &(*cluster_)[rank]);
    const std::shared_ptr<simt::Followers> followers = take_followers();
    if (followers && kernel_.spills())
      followers->share_out(Spills::kRegion,
                           kernel_.spills()->bytes_for_each_warp() * kernel_.launch().waves);
    std::vector<std::unique_ptr<Stream>> warps(kernel_.launch().waves);

    for (unsigned warp = 0; warp < warps.size(); ++warp) {
      const auto threads = static_cast<unsigned>(volume(kernel_.geometry().block)) - warp * kLanes;
      auto made =
          std::make_unique<Warp>(*this, kernel_, workgroup, start_registers(kernel_, index, warp),
                                 simt::low_bits(std::min(threads, kLanes)), warp);
      if (index >= kernel_.starting_workgroups().value_or(UINT32_MAX)) made->cancel();
      if (kernel_.options().search != nullptr) made->follow_terms();
      if (followers) place_followers(kernel_, made->lead(followers));
      warps[warp] = std::move(made);
      if (kernel_.options().search != nullptr) continue;
      if (kernel_.unrolling()) warps[warp] = kernel_.unrolling()->add_to(std::move(warps[warp]));
      if (kernel_.spills())
        warps[warp] =
            kernel_.spills()->add_to(std::move(warps[warp]), index * kernel_.launch().waves + warp);
    }
    return warps;
  }

  std::vector<Waypoint> waypoints() const override {
    std::vector<Waypoint> all;
    for (const Instruction& instruction : kernel_.code().instructions()) {
      const bool branches =
          instruction.flow != Flow::next && instruction.guard.is(Operand::Kind::reg);
      coverage.list(instruction.site.id, instruction.line(), instruction.is_wait, branches, all);
    }
    std::ranges::stable_sort(all, {}, &Waypoint::line);
    return all;
  }

  std::vector<std::shared_ptr<const Outline>> outlines() const override {
    if (!outline_) outline_ = outline_of(kernel_);
    return {outline_};
  }

 private:
  bool can_lead() const override { return !kernel_.starting_workgroups(); }

  Kernel& kernel_;
  std::shared_ptr<const Outline>& outline_;
  std::shared_ptr<std::vector<WorkgroupState>> cluster_;  // the latest to start
};

class PtxProgram final : public simt::KernelProgram<Kernel> {
 public:
  using KernelProgram::KernelProgram;
  std::unique_ptr<Execution> execute() const override {
    return std::make_unique<PtxExecution>(*kernel_, outline_);
  }

  std::string origin(unsigned line) const override { return kernel_->module().origin(line); }
  std::vector<Frame> frames(unsigned line) const override { return kernel_->module().frames(line); }
  std::string way_to_frames() const override {
    return "compile with nvcc -lineinfo, or with Triton without TRITON_DISABLE_LINE_INFO";
  }
  std::string buffer_name(std::uint64_t region) const override {
    if (const auto map = OpaqueTensors::map_of(region)) {
      return fmt::format(
          "the boxes of {}{}",
          kernel_->arguments().buffer_name(simt::Arguments::kFirstArgumentRegion + map->argument),
          map->offset == 0 ? "" : fmt::format("+{}", map->offset));
    }
    if (region == Spills::kRegion) return "spills";
    const std::string_view variable = kernel_->layout().variable_in(region);
    return variable.empty() ? kernel_->arguments().buffer_name(region) : std::string(variable);
  }
  std::string barrier_name(std::uint32_t id) const override { return name_of_barrier(id); }
  std::string register_name(unsigned number) const override {
    return std::string(kernel_->function().register_names[number]);
  }
  std::string fence_name() const override { return "fence.proxy.async"; }

  std::string spell(const Wait& wait) const override { return spell_wait(wait, kernel_->target()); }
  std::unique_ptr<WaitEditor> wait_editor() const override { return make_wait_editor(*kernel_); }

 private:
  mutable std::shared_ptr<const Outline> outline_;
};

std::string spelt(const Dim3& size) { return fmt::format("{},{},{}", size[0], size[1], size[2]); }

class PtxInput final : public Input {
 public:
  explicit PtxInput(SourcePtr source) : module_(parse_module(std::move(source))) {
    if (module_.kernels.empty()) throw InputError(module_.source->at(0), "the file has no .entry");
    read_cubin_beside();
  }

  std::string format() const override { return "ptx"; }
  std::vector<std::string_view> texts() const override { return {module_.source->text(), cubin_}; }

  /// Later chips run PTX for earlier ones, unless its target ends in a letter.
  std::string target() const override {
    std::string_view version = module_.target;
    consume_prefix(version, "sm_");
    if (is_one_of(version, {"100", "100a", "100f"})) return "b200";
    if (version == "90a" || parse_integer(version).value_or(INT32_MAX) <= 90) return "h100";
    return std::string(module_.target);
  }

  /// Chips from sm_120 on have bulk copies and mbarriers, but no tensor memory.
  std::string nearest_target() const override {
    if (!target().starts_with("sm_")) return {};
    return target().starts_with("sm_12") ? "h100" : "b200";
  }

  std::vector<KernelInfo> kernels() const override {
    std::vector<KernelInfo> all;
    for (const Function& kernel : module_.kernels) {
      KernelInfo info{
          std::string(kernel.name), "kernel", kernel.line, describe_parameters(kernel), {}};
      const Layout layout(module_, kernel);
      if (kernel.required_block) info.facts.emplace_back("block", spelt(*kernel.required_block));
      if (kernel.required_cluster)
        info.facts.emplace_back("cluster", spelt(*kernel.required_cluster));
      info.facts.emplace_back("static shared", format_size(layout.static_shared_bytes()));
      if (layout.uses_dynamic_shared()) info.facts.emplace_back("dynamic shared", "give --shared");
      all.push_back(std::move(info));
    }
    return all;
  }

  std::unique_ptr<Program> bind(const Machine& machine,
                                const LaunchOptions& options) const override {
    require_only(options,
                 {"--block", "--grid", "--grid full", "--cluster", "--shared", "--registers",
                  "--spills", "--arg", "--arg N=@FILE", "--kernarg", "--data", "--alias",
                  "--tensor-map", "--branch", "--assume"},
                 "PTX");
    const std::size_t chosen = choose_kernel(module_.kernels, options.kernel, *module_.source);
    const Function& kernel = module_.kernels[chosen];
    return std::make_unique<PtxProgram>(
        std::make_unique<Kernel>(module_, kernel, machine, with_allocation(kernel, options)));
  }

 private:
  void read_cubin_beside() {
    const std::string path =
        std::filesystem::path(module_.source->name()).replace_extension(".cubin");
    if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return;
    cubin_ = read_bytes(path);
    allocations_ = read_at({path}, [&] { return read_cubin(cubin_); });
  }

  LaunchOptions with_allocation(const Function& kernel, LaunchOptions options) const {
    const auto found = allocations_.find(kernel.name);
    if (found == allocations_.end()) return options;
    const auto [registers, frame] = found->second;
    const std::uint64_t declared = Layout(module_, kernel).local_bytes();
    if (!options.thread_registers) options.thread_registers = registers;
    if (!options.spilled_bytes)
      options.spilled_bytes = frame - std::min<std::uint64_t>(frame, declared);
    return options;
  }

  Module module_;
  std::string cubin_;
  std::map<std::string, Allocation, std::less<>> allocations_;
};

}  // namespace

bool recognises(const SourceFile& source) {
  for (unsigned number = 1; number <= source.line_count(); ++number) {
    std::string_view line = trim(source.line(number));
    if (take_word(line) == ".target" && contains(line, "sm_")) return true;
  }
  return false;
}

std::unique_ptr<Input> parse(SourcePtr source) {
  return std::make_unique<PtxInput>(std::move(source));
}

}  // namespace inflight::ptx
