// Where a kernel's parameters lie, and what options say about them.

#include <fmt/core.h>

#include "frontend/mosaic/compiled_kernel.h"
#include "frontend/mosaic/dump.h"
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
                                   shown_name(*kernel.module, changed->value))});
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
  return layout.allocate(shown_name(*kernel.module, parameter.value), info.type);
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
  const std::string name = shown_name(*kernel.module, parameter.value);
  window.staging = &layout.allocate(name, info.type, window.slots);
  window.semaphores = &layout.allocate(fmt::format("the semaphore of {}", name),
                                       parse_type("memref<!tpu.dma_semaphore>"), window.slots);
  window.index = index;

  const unsigned line = (map != nullptr ? map : kernel.function)->line;
  const std::string copy = fmt::format("{} of {}", window.is_output ? "write-back" : "fetch", name);
  window.start_site = add_site(line, mnemonics_.emplace_back("the " + copy));
  window.wait_site = add_site(line, mnemonics_.emplace_back("the wait for the " + copy));
  windows.push_back(window);
}

}  // namespace inflight::mosaic
