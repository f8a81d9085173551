// Allocations, and views of them.

#include <fmt/core.h>

#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/core.h"

namespace inflight::mosaic {
namespace {

void compile_allocation(Compiler& compiler, const Operation& operation) {
  const ValueId result = operation.result();
  const Type& type = compiler.type(result);
  const Buffer& buffer = compiler.compiled().allocate(result);
  if (type.is_semaphore()) compiler.scoped_semaphores().push_back(&buffer);
  compiler.emit(
      [result, view = View::whole(buffer, type)](Core& core) { core[result].view = view; });
}

/// Compiles an operation whose result is its first operand after `change(core, view)`.
template <typename Change>
void compile_view(Compiler& compiler, const Operation& operation, const Change& change) {
  const ValueId source = operation.operand(0);
  const ValueId result = operation.result();
  if (!compiler.type(source).is_memref() || !compiler.type(result).is_memref()) {
    throw TextError(fmt::format("{} takes a memref and gives one", operation.name));
  }
  compiler.emit([=](Core& core) { change(core, core[result].view = core.view(source)); });
}

/// The sizes of an operation's result: those of its type, and an operand for each `?`.
class ResultSizes {
 public:
  ResultSizes(const Compiler& compiler, const Operation& operation)
      : shape_(compiler.type(operation.result()).shape), dynamic_(operation.all("sizes")) {
    if (std::ranges::count(shape_, Type::kDynamic) != std::ssize(dynamic_)) {
      throw TextError(fmt::format("{} needs a size for each '?' in its result", operation.name));
    }
  }

  Sizes read(Core& core) const {
    Sizes sizes(shape_.begin(), shape_.end());
    if (dynamic_.empty()) return sizes;
    auto next = dynamic_.begin();
    double elements = 1;
    for (std::int64_t& size : sizes) {
      if (size == Type::kDynamic) size = core.known(*next++, "the size of the slice");
      elements *= static_cast<double>(std::max<std::int64_t>(size, 1));
      if (size < 0 || elements > static_cast<double>(Type::kMaxElements)) {
        throw GiveUp{fmt::format("a slice cannot have the size {}", size)};
      }
    }
    return sizes;
  }

 private:
  const std::vector<std::int64_t>& shape_;
  std::vector<ValueId> dynamic_;
};

void compile_slice(Compiler& compiler, const Operation& operation) {
  const std::vector<ValueId> starts = operation.all("indices");
  if (starts.size() != compiler.type(operation.operand("base")).shape.size() ||
      starts.size() != compiler.type(operation.result()).shape.size()) {
    throw TextError("tpu.memref_slice needs one start and one size for each dimension");
  }
  compile_view(compiler, operation,
               [starts, result = ResultSizes(compiler, operation), base = operation.operand("base"),
                slice = operation.result()](Core& core, View& view) {
                 const Sizes sizes = result.read(core);
                 core[slice].term = core[base].term;
                 for (std::size_t axis = 0; axis < starts.size(); ++axis) {
                   if (CoreTerms* const terms = core.terms())
                     terms->set(slice,
                                terms->terms().make(
                                    explore::Operator::add, core[slice].term,
                                    terms->shape_slice(view, axis, starts[axis], sizes[axis])));
                   view.narrow(axis, core[starts[axis]].scalar, sizes[axis]);
                 }
               });
  compiler.follows_itself();
}

void compile_squeeze(Compiler& compiler, const Operation& operation) {
  compile_view(compiler, operation,
               [&shape = compiler.type(operation.result()).shape](Core& /*core*/, View& view) {
                 view.squeeze(shape);
               });
}

/// The shape that gives `type` the bytes of `view`.
Sizes fitted_shape(const Type& type, const View& view) {
  Sizes shape(type.shape.begin(), type.shape.end());
  const std::int64_t fixed = std::max<std::int64_t>(type.elements() * type.bits, 1);
  const std::int64_t rest = view.elements() * view.bits / fixed;
  if (std::ranges::count(shape, Type::kDynamic) > 1 || (!type.is_dynamic() && rest > 1)) {
    throw GiveUp{"the new shape does not follow from the size of the memref"};
  }
  std::ranges::replace(shape, Type::kDynamic, rest);
  return shape;
}

void compile_reshape(Compiler& compiler, const Operation& operation) {
  compile_view(compiler, operation,
               [&type = compiler.type(operation.result())](Core& /*core*/, View& view) {
                 const Sizes shape = fitted_shape(type, view);
                 type.bits == view.bits ? view.reshape(shape) : view.reinterpret(shape, type.bits);
               });
}

void compile_reinterpret(Compiler& compiler, const Operation& operation) {
  compile_view(compiler, operation,
               [result = ResultSizes(compiler, operation), offset = operation.find("offset"),
                bits = compiler.type(operation.result()).bits](Core& core, View& view) {
                 // An offset counts in the compiler's tiled layout, which the text does not give.
                 if (offset || !view.is_contiguous()) view.unknown |= kIrregularView;
                 view.axes.clear();
                 view.reinterpret(result.read(core), bits);
               });
}

void compile_cast(Compiler& compiler, const Operation& operation) {
  compile_view(compiler, operation, [](Core& /*core*/, View& /*view*/) {});
}

void compile_dimension(Compiler& compiler, const Operation& operation) {
  compiler.emit([ref = operation.operand(0), index = operation.operand(1),
                 result = operation.result()](Core& core) {
    const View& view = core.view(ref);
    const std::int64_t axis = core.known(index, "the dimension");
    if (axis < 0 || axis >= std::ssize(view.axes)) throw GiveUp{"the memref has no such dimension"};
    core[result].set({view.axes.begin()[axis].size});
  });
}

}  // namespace

Handlers memref_handlers() {
  static constexpr Compiler::Handler kHandlers[] = {
      {"memref.alloc", compile_allocation},
      {"memref.alloca", compile_allocation},
      {"memref.cast", compile_cast},
      {"memref.collapse_shape", compile_reshape},
      {"memref.dim", compile_dimension},
      {"memref.expand_shape", compile_reshape},
      {"memref.memory_space_cast", compile_cast},
      {"tpu.erase_memref_layout", compile_cast},
      {"tpu.internal_scratch", compile_allocation},
      {"tpu.memref_bitcast", compile_reshape},
      {"tpu.memref_reshape", compile_reshape},
      {"tpu.memref_slice", compile_slice},
      {"tpu.memref_squeeze", compile_squeeze},
      {"tpu.reinterpret_cast", compile_reinterpret},
      {"tpu.sem_alloc", compile_allocation},
  };
  return kHandlers;
}

}  // namespace inflight::mosaic
