#include "frontend/mosaic/input.h"

#include <fmt/core.h>

#include "config/occupancy.h"
#include "frontend/mosaic/core.h"
#include "frontend/mosaic/dead_code.h"
#include "frontend/mosaic/dump.h"
#include "frontend/mosaic/index_vectors.h"
#include "op/launch_options.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

class MosaicExecution final : public Execution {
 public:
  explicit MosaicExecution(const CompiledKernel& compiled)
      : compiled_(compiled), world_(compiled) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex workgroup) override {
    const Launch& launch = compiled_.launch;
    std::vector<std::unique_ptr<Stream>> cores;
    for (std::uint32_t subcore = 0; subcore < launch.waves; ++subcore) {
      const CoreId id{workgroup / launch.workgroups, workgroup % launch.workgroups, subcore};
      cores.push_back(std::make_unique<Core>(compiled_, world_, id));
    }
    return cores;
  }
  std::vector<Remark> remarks() const override { return world_.log.all(); }
  bool has_guessed() const override { return world_.has_guessed; }
  bool needs_another() const override { return world_.has_found_inherited_dma; }

  std::vector<Waypoint> waypoints() const override {
    std::vector<Waypoint> all;
    for (const Site& site : compiled_.sites) {
      const bool waits = site.mnemonic.starts_with("tpu.") && contains(site.mnemonic, "wait");
      world_.coverage.list(site.id, site.line, waits, site.mnemonic == "scf.if", all);
    }
    std::ranges::stable_sort(all, {}, &Waypoint::line);
    return all;
  }

 private:
  const CompiledKernel& compiled_;
  World world_;
};

class MosaicProgram final : public Program {
 public:
  MosaicProgram(const SourceFile& source, const Kernel& kernel, const Machine& machine,
                const LaunchOptions& options)
      : compiled_(source, kernel, machine, options) {
    require_fit(compiled_.launch, machine, source.at(kernel.function->line));
  }

  const SourceFile& source() const override { return compiled_.source; }
  const Launch& launch() const override { return compiled_.launch; }
  std::unique_ptr<Execution> execute() const override {
    return std::make_unique<MosaicExecution>(compiled_);
  }

  std::string origin(unsigned line) const override {
    const std::vector<Frame> all = frames(line);
    return all.empty() ? "" : fmt::format("{}:{}", all.front().path, all.front().line);
  }
  std::vector<Frame> frames(unsigned line) const override {
    return frames_of(*compiled_.kernel.module, line);
  }
  std::string way_to_frames() const override {
    return "call inflight.check from Python, since debug=True prints no locations";
  }
  std::string buffer_name(std::uint64_t region) const override {
    return compiled_.layout.region_name(region);
  }
  std::optional<NamedBytes> buffer_holding(SpaceId space, ByteRange bytes) const override {
    return compiled_.layout.buffer_holding(space, bytes);
  }
  std::string wave_name(std::uint32_t workgroup, std::uint32_t wave) const override {
    const std::string core = fmt::format("core {}", workgroup);
    if (compiled_.is_sequencer(wave)) return "the scalar subcore of " + core;
    return launch().waves == 1 ? core : fmt::format("subcore {} of {}", wave, core);
  }
  std::string barrier_name(std::uint32_t /*id*/) const override { return "the subcore barrier"; }
  std::string semaphore_name(std::uint64_t index) const override {
    return compiled_.layout.semaphore_name(index);
  }
  std::string spell(const Wait& /*wait*/) const override { return "tpu.wait_dma2"; }
  std::string remedy(InputSet unknown) const override { return compiled_.remedy(unknown); }
  std::vector<std::string> options_for(InputSet unknown) const override {
    return compiled_.options_for(unknown);
  }
  std::optional<WordOption> option_for(Address word) const override {
    return compiled_.option_for(word);
  }

 private:
  CompiledKernel compiled_;
};

class MosaicInput final : public Input {
 public:
  explicit MosaicInput(SourcePtr source)
      : source_(std::move(source)), modules_(read_modules(*source_)) {
    for (Module& module : modules_) {
      remove_dead_code(module);
      choose_followed_lanes(module);
      for (const Operation& function : module.functions) {
        if (is_kernel(function) && !is_sequencer(module, function)) add_kernel(module, function);
      }
    }
    if (kernels_.empty()) {
      throw InputError(source_->at(0),
                       "no function has dimension_semantics, so this MLIR holds no Mosaic kernel; "
                       "pallas_call(debug=True) prints one");
    }
  }

  std::string format() const override { return "mosaic"; }
  std::vector<std::string_view> texts() const override { return {source_->text()}; }
  std::string target() const override { return {}; }

  std::vector<KernelInfo> kernels() const override {
    std::vector<KernelInfo> all;
    all.reserve(kernels_.size());
    for (const Kernel& kernel : kernels_) all.push_back(kernel.info());
    return all;
  }

  std::unique_ptr<Program> bind(const Machine& machine,
                                const LaunchOptions& options) const override {
    require_only(options,
                 {"--grid", "--devices", "--arg", "--data", "--data N@DEVICE", "--alias",
                  "--outputs", "--split-axis", "--branch", "--assume"},
                 "a Mosaic kernel");
    const Kernel& kernel = kernels_[choose_kernel(kernels_, options.kernel, *source_)];
    return std::make_unique<MosaicProgram>(*source_, kernel, machine, options);
  }

 private:
  /// A function that is called twice is printed twice. The second is `name.2`.
  void add_kernel(const Module& module, const Operation& function) {
    try {
      Kernel& kernel = kernels_.emplace_back(describe_kernel(module, function));
      if (const unsigned count = ++uses_of_name_[kernel.name]; count > 1) {
        kernel.name += fmt::format(".{}", count);
      }
    } catch (const TextError& error) {
      throw InputError(source_->at(function.line), error.what());
    }
  }

  SourcePtr source_;
  std::vector<Module> modules_;
  std::vector<Kernel> kernels_;
  std::map<std::string, unsigned> uses_of_name_;
};

}  // namespace

bool recognises(const SourceFile& file) {
  for (unsigned line = 1; line <= file.line_count(); ++line) {
    if (opens_module(trim(file.line(line)))) return true;
  }
  return false;
}

std::unique_ptr<Input> parse(SourcePtr source) {
  if (contains(source->text(), "@tpu_custom_call") &&
      !contains(source->text(), "iteration_bounds") &&
      !contains(source->text(), "#tpu.memory_space")) {
    throw InputError(
        source->at(0),
        "this is StableHLO, whose tpu_custom_call holds the kernel as bytecode; pass debug=True to "
        "pallas_call, lower the function again, and give what that prints");
  }
  return std::make_unique<MosaicInput>(std::move(source));
}

}  // namespace inflight::mosaic
