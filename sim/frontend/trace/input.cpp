#include "frontend/trace/input.h"

#include <fmt/core.h>

#include "config/occupancy.h"
#include "frontend/trace/compiler.h"
#include "frontend/trace/wait_editor.h"
#include "frontend/trace/wave.h"
#include "op/launch_options.h"
#include "text/strings.h"

namespace inflight::trace {
namespace {

class TraceExecution final : public Execution {
 public:
  explicit TraceExecution(const Script& script) : shared_(script) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex workgroup) override {
    const std::shared_ptr<Scratchpads> scratchpads = shared_.scratchpads(workgroup);
    std::vector<std::unique_ptr<Stream>> waves;
    waves.reserve(shared_.script.launch.waves);
    for (std::uint32_t number = 0; number < shared_.script.launch.waves; ++number) {
      waves.push_back(std::make_unique<Wave>(shared_, scratchpads, workgroup, number));
    }
    return waves;
  }

  std::vector<Remark> remarks() const override { return shared_.log.all(); }

  std::vector<Waypoint> waypoints() const override {
    std::vector<Waypoint> all;
    for (std::size_t i = 0; i < shared_.script.steps.size(); ++i) {
      const Step& step = shared_.script.steps[i];
      shared_.coverage.list(i, step.line, step.site->mnemonic.starts_with("wait"), step.is_test,
                            all);
    }
    return all;
  }

  std::vector<std::shared_ptr<const inflight::Outline>> outlines() const override {
    if (!shared_.recorder.is_wanted()) return {};
    return {shared_.recorder.outline()};
  }

 private:
  SharedState shared_;
};

/// The name of the element of `arrays` that has the number `index`.
template <typename Arrays>
std::string element_name(const Arrays& arrays, std::uint64_t index) {
  for (const auto& array : arrays) {
    if (index < array.first || index - array.first >= array.count) continue;
    return array.count == 1 ? array.name : fmt::format("{}[{}]", array.name, index - array.first);
  }
  return {};
}

class TraceProgram final : public Program {
 public:
  explicit TraceProgram(std::unique_ptr<Script> script) : script_(std::move(script)) {}

  const SourceFile& source() const override { return script_->source; }
  const Launch& launch() const override { return script_->launch; }
  std::unique_ptr<Execution> execute() const override {
    return std::make_unique<TraceExecution>(*script_);
  }

  std::string buffer_name(std::uint64_t region) const override {
    const auto named = script_->region_names.find(region);
    return named == script_->region_names.end() ? "memory" : named->second;
  }
  std::string barrier_name(std::uint32_t id) const override {
    if (id == Barrier::kCluster) return "the cluster barrier";
    return id == Barrier::kWorkgroup ? "the workgroup barrier"
                                     : "barrier " + element_name(script_->barriers, id);
  }
  std::string semaphore_name(std::uint64_t index) const override {
    const std::string name = element_name(script_->semaphores, index);
    return name.empty() ? "the semaphore of a copy" : "semaphore " + name;
  }
  std::string spell(const Wait& wait) const override {
    return fmt::format("wait {}, {}", script_->machine.counters[wait.counter].name, wait.count);
  }
  std::string fence_name() const override { return "fence"; }
  std::string remedy(InputSet /*unknown*/) const override {
    return "write an offset in place of 'unknown'";
  }
  std::optional<WordOption> option_for(Address word) const override {
    for (const Buffer& buffer : script_->buffers) {
      if (buffer.space == SpaceId::global && word - buffer.base < buffer.bytes)
        return WordOption{"--data", buffer.name, (word - buffer.base) / 4};
    }
    return std::nullopt;
  }
  std::unique_ptr<WaitEditor> wait_editor() const override { return make_wait_editor(source()); }

 private:
  std::unique_ptr<Script> script_;
};

class TraceInput final : public Input {
 public:
  explicit TraceInput(SourcePtr source) : source_(std::move(source)), outline_(*source_) {}

  std::string format() const override { return "trace"; }
  std::vector<std::string_view> texts() const override { return {source_->text()}; }
  std::string target() const override { return outline_.chip(); }

  std::vector<KernelInfo> kernels() const override {
    KernelInfo kernel{.name = "main", .kind = "trace", .line = outline_.lines().front().number};
    for (const auto& [name, value] : outline_.parameters()) {
      kernel.facts.emplace_back("param " + name, value);
    }
    return {kernel};
  }

  std::unique_ptr<Program> bind(const Machine& machine,
                                const LaunchOptions& options) const override {
    require_only(options,
                 {"-D", "--block", "--grid", "--grid full", "--cluster", "--shared", "--devices",
                  "--data", "--data N@DEVICE", "--alias"},
                 "a trace");
    choose_kernel(kernels(), options.kernel, *source_);
    const Location where{source_->name()};
    std::unique_ptr<Script> script;
    if (options.fill_chip) {
      // Buffers may be sized by the grid, so the trace is read again once that is known.
      LaunchOptions sized = options;
      sized.grid = {machine.units, 1, 1};
      script = compile(outline_, machine, sized);
      sized.grid = {script->launch.first_in_cluster(full_grid(script->launch, machine, where)), 1,
                    1};
      script = compile(outline_, machine, sized);
    } else {
      script = compile(outline_, machine, options);
    }
    require_fit(script->launch, machine, where);
    return std::make_unique<TraceProgram>(std::move(script));
  }

 private:
  SourcePtr source_;
  Outline outline_;
};

}  // namespace

bool recognises(const SourceFile& file) {
  if (lower_case(file.name()).ends_with(".trace")) return true;
  for (unsigned number = 1; number <= file.line_count(); ++number) {
    Scanner scanner(without_comment(file.line(number)));
    if (scanner.at_end()) continue;
    const std::string word = lower_case(scanner.take(scanner.peek_name().size()));
    // A word and a colon is an assembly label.
    return std::ranges::count(statement_names(), word) > 0 && !scanner.looking_at(":");
  }
  return false;
}

std::unique_ptr<Input> parse(SourcePtr file) {
  return std::make_unique<TraceInput>(std::move(file));
}

}  // namespace inflight::trace
