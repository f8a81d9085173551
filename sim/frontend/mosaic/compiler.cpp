#include "frontend/mosaic/compiler.h"

#include <fmt/core.h>

#include "frontend/mosaic/core.h"
#include "frontend/mosaic/core_terms.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

const Compiler::Handler* handler_for(std::string_view name) {
  for (const Handlers family :
       {access_handlers(), arithmetic_handlers(), control_handlers(), dma_handlers(),
        memref_handlers(), semaphore_handlers(), vector_handlers()}) {
    const auto found = std::ranges::find(family, name, &Compiler::Handler::name);
    if (found != family.end()) return &*found;
  }
  return nullptr;
}

bool is_terminator(const Operation& operation) {
  return is_one_of(operation.name, {"func.return", "scf.yield", "scf.condition", "tpu.yield"});
}

bool has_memref(const Module& module, const std::vector<ValueId>& values) {
  return std::ranges::any_of(values, [&](ValueId value) { return module.type(value).is_memref(); });
}

/// An operation with no handler is harmless if all it can do is turn numbers into numbers.
bool only_computes(const Module& module, const Operation& operation) {
  return !operation.results.empty() && operation.regions.empty() &&
         !has_memref(module, operation.values()) && !has_memref(module, operation.results) &&
         is_one_of(operation.name.substr(0, operation.name.find('.')),
                   {"arith", "math", "vector", "tpu", "ub", "llvm"});
}

}  // namespace

void Compiler::compile_kernel() {
  const Operation& function = *compiled_.kernel.function;
  uses_.resize(compiled_.kernel.module->values.size());
  walk(function, [&](const Operation& operation) {
    for (const Operand& operand : operation.operands) ++uses_[operand.value];
  });
  site_ = compiled_.add_site(function.line, "the kernel's entry");
  if (!compiled_.kernel.obstacle.empty()) give_up(compiled_.kernel.obstacle);
  emit([](Core& core) { core.pipeline().enter(); });

  site_ = compiled_.add_site(function.line, "the grid");
  const Label next_point = label();
  const Label end = label();
  place(next_point);
  emit([end](Core& core) {
    if (!core.pipeline().begin_point()) core.jump(end);
  });
  compile(function.region(0));
  emit([next_point](Core& core) {
    core.pipeline().end_point();
    core.loop_back(next_point);
  });
  place(end);
  emit([](Core& core) {
    core.pipeline().leave();
    core.emit(End{});
  });
  if (compiled_.kernel.sequencer != nullptr) compile_sequencer(*compiled_.kernel.sequencer);
  for (Window& window : compiled_.windows) compile_index_map(window);
}

void Compiler::compile_sequencer(const Operation& function) {
  site_ = compiled_.add_site(function.line, "the kernel's entry");
  place(compiled_.sequencer_entry = label());
  emit([](Core& core) { core.pipeline().enter_as_sequencer(); });
  compile(function.region(0));
  emit([](Core& core) { core.emit(End{}); });
}

void Compiler::compile_index_map(Window& window) {
  const Operation* map = window.parameter->index_map;
  if (map == nullptr) return;
  const std::vector<ValueId>& arguments = map->region(0).arguments;
  if (arguments.size() < compiled_.bounds.size() ||
      arguments.size() > compiled_.kernel.function->region(0).arguments.size()) {
    throw InputError(compiled_.source.at(map->line), "an index map takes the kernel's program ids");
  }
  window.index_map = label();
  place(*window.index_map);
  window.block_index = compile(map->region(0));
  if (window.block_index.size() > Type::kMaxRank) {
    throw InputError(compiled_.source.at(map->line), "the index map returns too many indices");
  }
  emit([](Core& core) { core.return_from_call(); });
}

std::vector<ValueId> Compiler::compile(const Region& region) {
  for (const Operation& operation : region.operations) {
    if (&operation == &region.operations.back() && is_terminator(operation)) {
      return operation.values();
    }
    compile(operation);
  }
  return {};
}

void Compiler::compile(const Operation& operation) {
  const Site* outer = std::exchange(site_, compiled_.add_site(operation.line, operation.name));
  is_followed_ = false;
  try {
    if (const Handler* handler = handler_for(operation.name)) {
      handler->compile(*this, operation);
    } else if (only_computes(*compiled_.kernel.module, operation)) {
      compile_opaque(*this, operation);
    } else {
      give_up(fmt::format("{} is not modelled, and it may touch memory or synchronise",
                          operation.name));
    }
  } catch (const TextError& error) {
    throw InputError(compiled_.source.at(operation.line), error);
  }
  if (operation.name == "vector.multi_reduction" && !operation.operands.empty() &&
      uses_[operation.operand(0)] > 1) {
    if (const auto spill = compiled_.chip.spill_of(type(operation.operand(0))))
      emit([spill](Core& core) { core.emit_alone(*spill); });
  }
  if (!is_followed_ && operation.regions.empty() && !operation.results.empty())
    follow([&operation](CoreTerms& terms) { terms.digest_results(operation); });
  site_ = outer;
}

ValueId Compiler::data_ref(ValueId value) const {
  if (type(value).is_memref() && !type(value).is_semaphore()) return value;
  throw TextError(
      fmt::format("{} must be a memref of data", compiled_.kernel.module->values[value].name));
}

ValueId Compiler::semaphore_ref(ValueId value) const {
  if (type(value).is_memref() && type(value).is_semaphore() && type(value).shape.empty()) {
    return value;
  }
  throw TextError(fmt::format("{} must be a single semaphore: a memref of rank 0",
                              compiled_.kernel.module->values[value].name));
}

void Compiler::emit(std::function<void(Core&)> step) {
  compiled_.code.push_back({site_, std::move(step)});
}

void Compiler::follow(std::function<void(CoreTerms&)> step) {
  is_followed_ = true;
  if (compiled_.search != nullptr)
    emit([step = std::move(step)](Core& core) { step(*core.terms()); });
}

void Compiler::give_up(std::string reason) {
  emit([reason = std::move(reason)](Core& /*core*/) { throw GiveUp{reason}; });
}

Label Compiler::label() {
  compiled_.labels.push_back(0);
  return static_cast<Label>(compiled_.labels.size() - 1);
}

}  // namespace inflight::mosaic
