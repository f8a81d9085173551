#include "frontend/mosaic/compiled_kernel.h"

#include <fmt/core.h>

#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/dump.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::mosaic {

CompiledKernel::CompiledKernel(const SourceFile& source, const Kernel& kernel,
                               const Machine& machine, const LaunchOptions& options) try
    : source(source),
      kernel(kernel),
      chip(machine, kernel.on_sparse_core()),
      layout(chip),
      launch{.kernel = kernel.name,
             .register_limit = 1,
             .on_coprocessor = chip.sparse,
             .starts_unwritten = true},
      branches(options.branches),
      search(options.search) {
  check_branch_options();
  choose_bounds(options);
  choose_cores(options);
  read_data(options);
  find_outputs(options);
  find_aliases(options);
  barrier_semaphore =
      &layout.allocate("the barrier semaphore", parse_type("memref<!tpu.semaphore>"));
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) place_parameter(i);
  for (const Range& range : options.ranges) {
    const std::size_t index = parameter_named(range.key);
    if (homes[index]->is_global() && kernel.parameters[index].index_map == nullptr) continue;
    throw TextError(fmt::format(
        "--arg {}: any: takes a parameter that is fetched whole, such as a prefetched scalar",
        range.key));
  }
  if (std::ranges::any_of(windows, [](const Window& window) { return window.slots > 2; })) {
    remarks.push_back({Remark::Level::warning, std::string(kind::kWhatIf.name),
                       kernel.function->line,
                       fmt::format("a BlockSpec window has at most two buffers; for {0}, move the "
                                   "grid into pltpu.emit_pipeline and give its inputs "
                                   "pipeline_mode=pl.Buffered({0})",
                                   machine.window_buffers)});
  }
  Compiler(*this).compile_kernel();
  list_lasting_semaphores();
  launch.scratchpad_bytes = layout.peak();
} catch (const TextError& error) {
  throw InputError(source.at(kernel.function->line), error);
}

void CompiledKernel::check_branch_options() const {
  std::map<unsigned, BranchChoice> unmatched = branches;
  for (const Operation& function : kernel.module->functions) {
    walk(function, [&](const Operation& operation) {
      if (is_one_of(operation.name, {"scf.if", "scf.for", "scf.while"}))
        unmatched.erase(operation.line);
    });
  }
  if (unmatched.empty()) return;
  throw InputError(source.at(unmatched.begin()->first),
                   "--branch names this line, but it has no scf.if, scf.for or scf.while");
}

void CompiledKernel::choose_bounds(const LaunchOptions& options) {
  constexpr double kMaxPoints = 1e12;
  constexpr std::int64_t kAssumedBound = 4;
  std::size_t given = 0;
  double points = 1;
  for (const GridAxis& axis : kernel.grid) {
    const bool is_given = !axis.bound && options.grid && given < options.grid->size();
    if (!axis.bound && !is_given && options.assume) {
      remarks.push_back(
          {Remark::Level::assumption, "grid", 0,
           fmt::format("axis {} of the grid is assumed to have {} points; --grid changes that",
                       bounds.size(), kAssumedBound)});
    } else if (!axis.bound && !is_given) {
      remarks.push_back({Remark::Level::incomplete, "not-understood", kernel.function->line,
                         fmt::format("give --grid, with a size for each dynamic bound (at most 3): "
                                     "that of axis {} is not in the file",
                                     bounds.size())});
    }
    bounds.push_back(is_given ? (*options.grid)[given++]
                              : axis.bound.value_or(options.assume ? kAssumedBound : 0));
    points *= static_cast<double>(std::max<std::int64_t>(bounds.back(), 1));
  }
  if (points > kMaxPoints) throw TextError("the grid has more than the limit of 10^12 points");
  if (options.grid && std::any_of(options.grid->begin() + given, options.grid->end(),
                                  [](std::uint32_t size) { return size != 1; })) {
    throw TextError(fmt::format("--grid gives only the dynamic bounds, and {} has {}", kernel.name,
                                counted(given, "dynamic bound")));
  }
}

void CompiledKernel::choose_cores(const LaunchOptions& options) {
  const auto need = [&](std::int64_t count, std::uint32_t available, std::string_view noun) {
    if (count >= 1 && count <= available) return static_cast<std::uint32_t>(count);
    throw TextError(fmt::format("the kernel runs on {}, and {} has {}",
                                counted(static_cast<std::uint64_t>(count), noun), chip.machine.name,
                                available));
  };
  const auto axis_of = [&](GridAxis::Kind kind) -> std::optional<std::size_t> {
    const auto found = std::ranges::find(kernel.grid, kind, &GridAxis::kind);
    return found == kernel.grid.end() ? std::nullopt : std::optional(found - kernel.grid.begin());
  };
  if (const auto subcores = axis_of(GridAxis::Kind::subcores)) {
    launch.waves = need(bounds[*subcores], chip.subcores, "subcore");
  }
  if (kernel.sequencer != nullptr) ++launch.waves;
  split_axis = axis_of(GridAxis::Kind::cores);
  if (split_axis) {
    launch.workgroups = need(bounds[*split_axis], chip.cores, "core");
  } else if (!chip.sparse) {
    split_parallel_axis(options);
  }
  if (options.split_axis && options.split_axis != split_axis) {
    throw TextError(
        fmt::format("--split-axis {}: that is no parallel axis with a point for each core",
                    *options.split_axis));
  }
  launch.devices = options.devices.value_or(1);
  launch.peers_share_scratchpads = launch.all_workgroups() > 1;
  // The barrier semaphore is the one thing that a device's next call shares with this one.
  if (launch.devices > 1 && kernel.uses_barrier_semaphore)
    launch.variants.emplace_back("--repeat", "2");
}

/// Which one the compiler picks is not published, so the kernel must be right for each.
void CompiledKernel::split_parallel_axis(const LaunchOptions& options) {
  for (std::size_t axis = 0; axis < bounds.size(); ++axis) {
    if (kernel.grid[axis].kind != GridAxis::Kind::parallel || bounds[axis] < chip.cores ||
        options.split_axis.value_or(axis) != axis)
      continue;
    if (!split_axis) {
      split_axis = axis;
      launch.workgroups = chip.cores;
    } else if (chip.cores > 1) {
      launch.variants.emplace_back("--split-axis", std::to_string(axis));
    }
  }
}

const Buffer& CompiledKernel::allocate(ValueId memref) {
  const ValueInfo& info = kernel.module->values[memref];
  const std::string_view noun = info.type.is_semaphore() ? "semaphore " : "";
  return layout.allocate(fmt::format("{}{}", noun, shown_name(*kernel.module, memref)), info.type);
}

const Site* CompiledKernel::add_site(unsigned line, std::string_view mnemonic) {
  return &sites.emplace_back(Site{static_cast<std::uint32_t>(sites.size()), line, mnemonic});
}

std::string CompiledKernel::remedy(InputSet unknown) const {
  if ((unknown & kTiming) != 0) return "what tpu.sem_read or an atomic returns depends on timing";
  if ((unknown & kIrregularView) != 0) return "a reshape or bitcast of a strided view hides it";
  if ((unknown & kNotModelled) != 0)
    return "no option gives what the kernel computes from its data";
  std::vector<std::string> flags;
  for (std::size_t i = 0; i < kNamedInputs; ++i) {
    if ((unknown >> i & 1) == 0) continue;
    flags.push_back(fmt::format("{}--data {}=...", data.contains(i) ? "more of " : "", i));
  }
  return "give " + join(flags, " and ");
}

std::vector<std::string> CompiledKernel::options_for(InputSet unknown) const {
  constexpr std::uint64_t kMostAssumedWords = 1 << 16;
  std::vector<std::string> options;
  for (std::size_t i = 0; i < kNamedInputs && unknown >> kNamedInputs == 0; ++i) {
    if ((unknown >> i & 1) == 0 || data.contains(i)) continue;
    const std::uint64_t words = divide_up(type(kernel.parameters[i].value).bytes(), 4);
    options.push_back(fmt::format("--data {}={{}}*{}", i, std::min(words, kMostAssumedWords)));
  }
  return options;
}

std::size_t CompiledKernel::parameter_named(const std::string& key) const {
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::string_view name = kernel.module->values[kernel.parameters[i].value].name;
    if (is_one_of(key, {std::to_string(i), name, name.substr(1),
                        shown_name(*kernel.module, kernel.parameters[i].value)}))
      return i;
  }
  throw TextError(fmt::format("{} has no parameter '{}': it has {}, numbered from 0", kernel.name,
                              key, counted(kernel.parameters.size(), "memref")));
}

std::optional<WordOption> CompiledKernel::option_for(Address word) const {
  for (std::size_t i = 0; i < homes.size(); ++i) {
    if (!homes[i]->is_global() || region_of(layout.address(*homes[i], {})) != region_of(word))
      continue;
    return WordOption{"--data", std::to_string(i), (word - layout.address(*homes[i], {})) / 4};
  }
  return std::nullopt;
}

}  // namespace inflight::mosaic
