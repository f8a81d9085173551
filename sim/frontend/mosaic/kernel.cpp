#include "frontend/mosaic/kernel.h"

#include <fmt/core.h>

#include <limits>
#include <ranges>
#include <set>

#include "text/strings.h"

namespace inflight::mosaic {
namespace {

using Role = Parameter::Role;

GridAxis::Kind axis_kind(std::string_view semantics) {
  if (semantics == "parallel") return GridAxis::Kind::parallel;
  if (semantics == "core_parallel") return GridAxis::Kind::cores;
  if (semantics == "subcore_parallel") return GridAxis::Kind::subcores;
  if (semantics == "arbitrary") return GridAxis::Kind::arbitrary;
  throw TextError(fmt::format("unknown dimension semantics '{}'", semantics));
}

void read_grid(Kernel& kernel) {
  const Operation& function = *kernel.function;
  if (function.attribute("iteration_bounds").empty()) return;
  const std::vector<ValueId>& arguments = function.region(0).arguments;
  const auto semantics = items_in(inside(function.attribute("dimension_semantics")));
  for (const std::int64_t bound : integers_in(function.attribute("iteration_bounds"))) {
    const std::size_t axis = kernel.grid.size();
    if (axis >= std::min(arguments.size(), semantics.size()) ||
        kernel.module->type(arguments[axis]).is_memref()) {
      throw TextError("each of iteration_bounds needs a program id and dimension_semantics");
    }
    const bool is_dynamic = bound == std::numeric_limits<std::int64_t>::min();
    if (bound < 0 && !is_dynamic) throw TextError("one of iteration_bounds is negative");
    kernel.grid.push_back(
        {axis_kind(inside(semantics[axis])), is_dynamic ? std::nullopt : std::optional(bound)});
  }
}

void read_parameters(Kernel& kernel) {
  const Operation& function = *kernel.function;
  const std::vector<ValueId>& arguments = function.region(0).arguments;
  const std::int64_t count = std::ssize(arguments) - std::ssize(kernel.grid);
  const std::int64_t prefetched = function.integer_or("scalar_prefetch", 0);
  const std::int64_t scratch = function.integer_or("scratch_operands", 0);
  if (prefetched < 0 || scratch < 0 || prefetched > count - scratch) {
    throw TextError("scalar_prefetch and scratch_operands do not fit the kernel's parameters");
  }
  for (const ValueId value : std::views::drop(arguments, std::ssize(kernel.grid))) {
    const ValueInfo& info = kernel.module->values[value];
    if (!info.type.is_memref()) {
      throw TextError(fmt::format("{} is neither a program id nor a memref", info.name));
    }
    const std::int64_t index = std::ssize(kernel.parameters);
    Role role = index < prefetched ? Role::prefetched : Role::input;
    if (index >= count - scratch) role = Role::scratch;
    kernel.parameters.push_back({role, value});
  }
}

void read_window(const Kernel& kernel, Parameter& parameter, std::string_view dictionary) {
  Attributes window;
  read_dictionary(inside(dictionary), window);
  std::string_view map = window["transform_indices"];
  if (!kernel.module->type(parameter.value).is_on_core() || !consume_prefix(map, "@")) return;
  parameter.index_map = kernel.module->function(map);
  if (parameter.index_map == nullptr) {
    throw TextError(fmt::format("the index map @{} is not in the module", map));
  }
  parameter.single_buffer = inside(window["pipeline_mode"]) == "synchronous";
  parameter.may_revisit = inside(window["revisit_mode"]) == "any";
  if (const std::string_view kind = window["window_kind"]; contains(kind, "element_window"))
    parameter.element_padding = integers_in(Cursor(inside(kind)).item());
}

void read_windows(Kernel& kernel) {
  auto next = std::ranges::find(kernel.parameters, Role::input, &Parameter::role);
  for (const auto window : items_in(inside(kernel.function->attribute("window_params")))) {
    if (next == kernel.parameters.end()) throw TextError("more window_params than operands");
    if (next->role == Role::input) read_window(kernel, *next, window);
    ++next;
  }
}

/// What the body does to a parameter, in the order of its text.
struct Use {
  bool is_written = false;
  bool is_read_first = false;
  bool is_read_after_write = false;
  bool is_signalled = false;
};

std::map<ValueId, Use> uses_in(const Kernel& kernel) {
  std::map<ValueId, ValueId> viewed;
  std::map<ValueId, Use> uses;
  walk(*kernel.function, [&](const Operation& operation) {
    for (const auto& [value, role] : operation.operands) {
      if (!kernel.module->type(value).is_memref()) continue;
      const ValueId root = viewed.contains(value) ? viewed[value] : value;
      const bool is_view =
          !operation.results.empty() && kernel.module->type(operation.results.front()).is_memref();
      for (const ValueId result : operation.results) viewed[result] = root;
      Use& use = uses[root];
      use.is_signalled |= contains(role, "semaphore") && !contains(operation.name, "wait");
      if (role == "base" ? operation.find("value").has_value() : role == "target") {
        use.is_written = true;
      } else if (!is_view && is_one_of(role, {"base", "source", "offsets"})) {
        (use.is_written ? use.is_read_after_write : use.is_read_first) = true;
      }
    }
  });
  return uses;
}

/// The text does not say which operands are outputs. They come last, and the body writes them.
/// Writing an input makes sense only between a read of what came in and a read of the new value.
void find_outputs(Kernel& kernel) {
  const std::map<ValueId, Use> uses = uses_in(kernel);
  for (Parameter& parameter : kernel.parameters)
    parameter.is_signalled =
        uses.contains(parameter.value) && uses.at(parameter.value).is_signalled;
  std::vector<Parameter*> undecided;
  bool has_output = false;
  for (Parameter& parameter : std::views::reverse(kernel.parameters)) {
    if (parameter.role != Role::input) continue;
    undecided.push_back(&parameter);
    const auto found = uses.find(parameter.value);
    if (found == uses.end()) continue;
    const Use& use = found->second;
    const bool is_on_core = kernel.module->type(parameter.value).is_on_core();
    parameter.is_changed_in_place =
        has_output && is_on_core && use.is_read_first && use.is_read_after_write;
    if (use.is_written && !parameter.is_changed_in_place) {
      has_output = true;
      for (Parameter* output : std::exchange(undecided, {})) output->role = Role::output;
    } else if (is_on_core) {
      break;
    }
  }
}

std::string_view core_type_of(const Operation& function) {
  return inside(function.attribute("tpu.core_type"));
}

void add_sequencer(Kernel& kernel, const Operation& function) {
  const Kernel own = describe_kernel(*kernel.module, function);
  const auto is_alike = [&](const Parameter& a, const Parameter& b) {
    const Type& type = kernel.module->type(a.value);
    const Type& other = kernel.module->type(b.value);
    return type.shape == other.shape && type.element == other.element &&
           (a.role == Role::scratch || !other.is_on_core());
  };
  if (!std::ranges::equal(kernel.parameters, own.parameters, is_alike) || own.grid.size() > 1) {
    kernel.obstacle =
        "the scalar subcore has windows, or other parameters than the vector subcores";
    return;
  }
  kernel.sequencer = &function;
  kernel.uses_barrier_semaphore |= own.uses_barrier_semaphore;
  for (std::size_t i = 0; i < own.parameters.size(); ++i)
    kernel.parameters[i].is_signalled |= own.parameters[i].is_signalled;
}

}  // namespace

bool is_sequencer(const Module& module, const Operation& function) {
  return is_kernel(function) && core_type_of(function) == "sc_scalar_subcore" &&
         std::ranges::count_if(module.functions, is_kernel) == 2 &&
         std::ranges::any_of(module.functions, [](const Operation& other) {
           return is_kernel(other) && core_type_of(other) == "sc_vector_subcore";
         });
}

bool is_kernel(const Operation& function) {
  return function.attributes.contains("dimension_semantics");
}

Kernel describe_kernel(const Module& module, const Operation& function) {
  Kernel kernel{.name = std::string(function_name(function)),
                .module = &module,
                .function = &function,
                .core_type = core_type_of(function)};
  if (kernel.core_type.empty()) kernel.core_type = "tc";
  read_grid(kernel);
  read_parameters(kernel);
  read_windows(kernel);
  find_outputs(kernel);
  walk(function, [&](const Operation& operation) {
    if (operation.name == "tpu.sem_barrier") kernel.uses_barrier_semaphore = true;
  });
  for (const Operation& other : module.functions) {
    if (&other == &function || !is_kernel(other) || is_sequencer(module, function)) continue;
    if (is_sequencer(module, other)) {
      add_sequencer(kernel, other);
    } else {
      kernel.obstacle = "the module runs kernels on a TensorCore and a SparseCore at once";
    }
  }
  return kernel;
}

KernelInfo Kernel::info() const {
  constexpr std::string_view kRoles[] = {"prefetched", "input", "output", "scratch"};
  KernelInfo info{.name = name, .kind = "kernel", .line = function->line};
  for (const Parameter& parameter : parameters) {
    const ValueInfo& value = module->values[parameter.value];
    info.arguments.push_back(
        {.name = std::string(value.name.substr(1)),
         .kind = fmt::format("{} in {}{}", kRoles[index_of(parameter.role)], value.type.space,
                             parameter.index_map ? ", windowed" : ""),
         .size = value.type.is_semaphore() ? 0 : value.type.bytes()});
  }
  std::vector<std::string> bounds;
  bounds.reserve(grid.size());
  for (const GridAxis& axis : grid)
    bounds.push_back(axis.bound ? std::to_string(*axis.bound) : "?");
  info.facts = {{"core", std::string(core_type)}};
  if (!bounds.empty()) info.facts.emplace_back("grid", join(bounds, " x "));
  return info;
}

}  // namespace inflight::mosaic
