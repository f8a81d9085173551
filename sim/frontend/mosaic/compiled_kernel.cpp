#include "frontend/mosaic/compiled_kernel.h"

#include <fmt/core.h>

#include "frontend/mosaic/compiler.h"
#include "op/launch_options.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

using Role = Parameter::Role;

/// An index map that uses no argument names one block for good, which needs one buffer.
bool ignores_arguments(const Operation& function) {
  bool ignores = true;
  walk(function, [&](const Operation& operation) {
    for (const ValueId value : operation.values()) {
      ignores = ignores && std::ranges::count(function.region(0).arguments, value) == 0;
    }
  });
  return ignores;
}

}  // namespace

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

void CompiledKernel::find_outputs(const LaunchOptions& options) {
  const std::vector<Parameter>& all = kernel.parameters;
  const auto before = [&](Role role) {
    return static_cast<std::size_t>(
        std::ranges::count_if(all, [&](const Parameter& one) { return one.role < role; }));
  };
  first_output_ = before(Role::output);
  if (options.outputs) {
    const std::size_t operands = before(Role::scratch) - before(Role::input);
    if (*options.outputs > operands) {
      throw TextError(fmt::format("--outputs {}: {} has {}", *options.outputs, kernel.name,
                                  counted(operands, "operand")));
    }
    first_output_ = before(Role::scratch) - *options.outputs;
  } else if (const auto changed = std::ranges::find_if(all, &Parameter::is_changed_in_place);
             changed != all.end()) {
    remarks.push_back({Remark::Level::assumption, "outputs", kernel.function->line,
                       fmt::format("{} is taken for an input that the body changes in place; if it "
                                   "is an output, give --outputs",
                                   kernel.module->values[changed->value].name)});
  }
}

void CompiledKernel::find_aliases(const LaunchOptions& options) {
  first_aliases_ = first_aliases(options, kernel.parameters.size(), [&](const std::string& key) {
    const std::size_t index = parameter_named(key);
    const Parameter& parameter = kernel.parameters[index];
    if (parameter.role != Role::scratch && !type(parameter.value).is_semaphore()) return index;
    throw TextError(
        fmt::format("--alias: parameter {} is not an input or an output that holds data", key));
  });
  for (std::size_t i = 0; i < first_aliases_.size(); ++i) {
    const Type& one = type(kernel.parameters[first_aliases_[i]].value);
    const Type& other = type(kernel.parameters[i].value);
    if (one.shape.size() == other.shape.size() && one.bits == other.bits) continue;
    throw TextError(fmt::format("--alias: parameters {} and {} differ in rank or element size",
                                first_aliases_[i], i));
  }
}

void CompiledKernel::read_data(const LaunchOptions& options) {
  for (const auto& [key, words] : options.data) data[parameter_named(key)] = words;
  for (const auto& [key, text] : options.arguments) {
    const std::optional<std::int64_t> value = parse_integer(text);
    if (!value || *value < INT32_MIN || *value > UINT32_MAX) {
      throw InputError(fmt::format("--arg {} takes a 32-bit integer, not '{}'", key, text));
    }
    data[parameter_named(key)] = {static_cast<std::int32_t>(*value)};
  }
  const auto require_room = [&](std::size_t index, const std::vector<std::int32_t>& words) {
    const Parameter& parameter = kernel.parameters[index];
    const Type& ref = type(parameter.value);
    const std::uint64_t room = ref.is_semaphore() ? 0 : divide_up(ref.bytes(), 4);
    if (words.size() <= room || parameter.index_map != nullptr) return;
    throw TextError(fmt::format("--data {} gives {}, and that memref holds {}", index,
                                counted(words.size(), "word"), room));
  };
  for (const auto& [index, words] : data) require_room(index, words);
  for (const auto& [place, words] : options.device_data) {
    const auto& [key, device] = place;
    if (device >= launch.devices) {
      throw TextError(fmt::format("--data {}@{}: the launch has {}; give --devices", key, device,
                                  counted(launch.devices, "device")));
    }
    require_room(parameter_named(key), words);
    device_data[{parameter_named(key), device}] = words;
  }
}

std::span<const std::int32_t> CompiledKernel::data_on(std::size_t parameter,
                                                      std::uint32_t device) const {
  if (const auto own = device_data.find({parameter, device}); own != device_data.end())
    return own->second;
  const auto common = data.find(parameter);
  return common == data.end() ? std::span<const std::int32_t>() : common->second;
}

void CompiledKernel::list_lasting_semaphores() {
  for (std::size_t i = 0; i < homes.size(); ++i) {
    if (homes[i]->space || kernel.parameters[i].role == Role::scratch) continue;
    for (std::uint32_t subcore = 0; subcore < launch.waves; ++subcore) {
      for (std::uint64_t element = 0; element < homes[i]->bytes; ++element)
        launch.lasting_semaphores.insert(layout.address(*homes[i], {.subcore = subcore}) + element);
    }
  }
}

void CompiledKernel::place_parameter(std::size_t index) {
  const Parameter& parameter = kernel.parameters[index];
  homes.push_back(&home_of(index));
  if (parameter.role != Role::scratch && type(parameter.value).is_on_core()) add_window(index);
}

const Buffer& CompiledKernel::home_of(std::size_t index) {
  if (first_aliases_[index] != index) return *homes[first_aliases_[index]];
  const Parameter& parameter = kernel.parameters[index];
  ValueInfo info = kernel.module->values[parameter.value];
  if (parameter.role == Role::scratch || !info.type.is_on_core()) return allocate(parameter.value);
  info.type.space = "hbm";
  return layout.allocate(std::string(info.name), info.type);
}

void CompiledKernel::add_window(std::size_t index) {
  const Parameter& parameter = kernel.parameters[index];
  const ValueInfo& info = kernel.module->values[parameter.value];
  const Operation* map = parameter.index_map;
  Window window{.parameter = &parameter,
                .is_output = index >= first_output_,
                .one_block = map == nullptr || ignores_arguments(*map),
                .home = homes[index]};
  if (!window.one_block && !parameter.single_buffer) window.slots = chip.machine.window_buffers;
  for (std::size_t i = 0; i < first_aliases_.size(); ++i) {
    const Parameter& other = kernel.parameters[i];
    if (i != index && first_aliases_[i] == first_aliases_[index] && other.index_map == nullptr)
      window.whole = &type(other.value);
  }
  window.staging = &layout.allocate(std::string(info.name), info.type, window.slots);
  window.semaphores = &layout.allocate(fmt::format("the semaphore of {}", info.name),
                                       parse_type("memref<!tpu.dma_semaphore>"), window.slots);
  window.index = index;

  const unsigned line = (map != nullptr ? map : kernel.function)->line;
  const std::string copy =
      fmt::format("{} of {}", window.is_output ? "write-back" : "fetch", info.name);
  window.start_site = add_site(line, mnemonics_.emplace_back("the " + copy));
  window.wait_site = add_site(line, mnemonics_.emplace_back("the wait for the " + copy));
  windows.push_back(window);
}

const Buffer& CompiledKernel::allocate(ValueId memref) {
  const ValueInfo& info = kernel.module->values[memref];
  const std::string_view noun = info.type.is_semaphore() ? "semaphore " : "";
  return layout.allocate(fmt::format("{}{}", noun, info.name), info.type);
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
    if (is_one_of(key, {std::to_string(i), name, name.substr(1)})) return i;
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
