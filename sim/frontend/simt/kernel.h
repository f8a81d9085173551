#pragma once

#include <memory>
#include <optional>
#include <set>

#include "config/machine.h"
#include "frontend/simt/arguments.h"
#include "frontend/simt/lane_access.h"
#include "frontend/simt/lane_patterns.h"
#include "launch/geometry.h"

namespace inflight::simt {

/// A kernel bound to a launch and a machine: all that outlasts an execution.
class Kernel {
 public:
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  const SourceFile& source() const { return source_; }
  const LaunchOptions& options() const { return options_; }
  const Launch& launch() const { return launch_; }
  const launch::Geometry& geometry() const { return geometry_; }
  const Inputs& inputs() const { return inputs_; }
  Arguments& arguments() { return *arguments_; }
  const std::vector<Remark>& remarks() const { return remarks_; }

  // Caches, filled as waves run.
  FootprintMaker& footprints() { return footprints_; }
  LanePatterns& patterns() { return patterns_; }
  /// The words that loads with no scope have been seen to poll. A store to one is a signal.
  std::set<Address> plain_flags;

 protected:
  Kernel(const SourceFile& source, std::string_view name, const Machine& machine,
         LaunchOptions options)
      : source_(source),
        options_(std::move(options)),
        launch_{.kernel = std::string(name)},
        patterns_(machine.unit.wave_size) {
    launch_.scratchpad_bytes.resize(machine.spaces.size());
  }
  ~Kernel() = default;

  const SourceFile& source_;
  LaunchOptions options_;
  Launch launch_;
  launch::Geometry geometry_;
  Inputs inputs_;
  std::optional<Arguments> arguments_;
  std::vector<Remark> remarks_;

 private:
  FootprintMaker footprints_;
  LanePatterns patterns_;
};

/// The part of a Program that any such kernel gives.
template <typename BoundKernel>
class KernelProgram : public Program {
 public:
  explicit KernelProgram(std::unique_ptr<BoundKernel> kernel) : kernel_(std::move(kernel)) {}

  const SourceFile& source() const override { return kernel_->source(); }
  const Launch& launch() const override { return kernel_->launch(); }
  std::string buffer_name(std::uint64_t region) const override {
    return kernel_->arguments().buffer_name(region);
  }
  std::string remedy(InputSet unknown) const override { return kernel_->inputs().remedy(unknown); }
  std::vector<std::string> options_for(InputSet unknown) const override {
    return kernel_->inputs().options_for(unknown);
  }
  std::optional<WordOption> option_for(Address word) const override {
    return kernel_->arguments().option_for(word);
  }

 protected:
  std::unique_ptr<BoundKernel> kernel_;  // running it fills its caches, and changes nothing else
};

}  // namespace inflight::simt
