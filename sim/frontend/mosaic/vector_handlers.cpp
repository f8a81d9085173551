// What vector operations cost, and those that carry indices from lane to lane.

#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/core.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

bool is_transcendental(std::string_view name) {
  return is_one_of(
      name, {"arith.divf", "math.exp", "math.exp2", "math.expm1", "math.log", "math.log2",
             "math.log1p", "math.tanh", "math.sin", "math.cos", "math.tan", "math.erf", "math.powf",
             "math.sqrt", "math.rsqrt", "tpu.reciprocal", "tpu.logistic"});
}

void compile_identity(Compiler& compiler, const Operation& operation) {
  compiler.emit([source = operation.operand(0), result = operation.result()](Core& core) {
    core[result] = core[source];
  });
  compiler.follows_itself();
}

/// Compiles an operation whose result lane at some coordinates is its first operand's lane at
/// `move(coordinates)`.
void compile_move(Compiler& compiler, const Operation& operation,
                  std::function<Sizes(Core&, Sizes)> move) {
  const ValueId source = operation.operand(0);
  const ValueId result = operation.result();
  compiler.emit([=, &from = compiler.type(source), &to = compiler.type(result),
                 count = compiler.followed_lanes(result)](Core& core) {
    const Value& lanes = core[source];
    const auto lane_at = [&](std::int64_t index) {
      const Sizes at = move(core, coordinates_of(index, to.shape));
      std::int64_t position = 0;
      for (std::size_t axis = 0; axis < from.shape.size(); ++axis) {
        if (at[axis] < 0 || at[axis] >= from.shape[axis]) return Scalar{.unknown = kNotModelled};
        position = position * from.shape[axis] + at[axis];
      }
      return lanes.lane(position);
    };
    if (!lanes.lanes) {
      core[result].set(lanes.scalar);
    } else {
      to.is_vector() ? core[result].fill(count, lane_at) : core[result].set(lane_at(0));
    }
  });
}

void compile_broadcast(Compiler& compiler, const Operation& operation) {
  const std::vector<std::int64_t>& from = compiler.type(operation.operand(0)).shape;
  if (from.size() > compiler.type(operation.result()).shape.size()) {
    throw TextError("a broadcast cannot drop dimensions");
  }
  compile_move(compiler, operation, [&from](Core& /*core*/, Sizes at) {
    at.erase(at.begin(), at.end() - std::ssize(from));
    for (std::size_t axis = 0; axis < from.size(); ++axis) at[axis] *= from[axis] == 1 ? 0 : 1;
    return at;
  });
}

void compile_strided_slice(Compiler& compiler, const Operation& operation) {
  const std::size_t rank = compiler.type(operation.operand(0)).shape.size();
  const std::vector<std::int64_t> offsets = integers_in(operation.attribute("offsets"));
  if (offsets.size() > rank || compiler.type(operation.result()).shape.size() != rank) {
    throw TextError("a slice has the rank of its source, and no more offsets than that");
  }
  compile_move(compiler, operation, [offsets](Core& /*core*/, Sizes at) {
    for (std::size_t axis = 0; axis < offsets.size(); ++axis) {
      at[axis] += std::min(offsets[axis], Type::kMaxElements);
    }
    return at;
  });
}

void compile_extract(Compiler& compiler, const Operation& operation) {
  std::vector<std::int64_t> position;
  if (const auto listed = operation.attribute("static_position"); !listed.empty()) {
    position = integers_in(listed);
  }
  for (const std::string_view literal : operation.literals) {
    if (literal != "from") position.push_back(integer_in(literal));
  }
  std::optional<ValueId> dynamic;
  if (operation.operands.size() == 2 && position.size() <= 1) {
    dynamic = operation.operand(1);
    position = {0};
  }
  if (position.size() + compiler.type(operation.result()).shape.size() !=
          compiler.type(operation.operand(0)).shape.size() ||
      (operation.operands.size() > 1 && !dynamic)) {
    compile_opaque(compiler, operation);
    return;
  }
  compile_move(compiler, operation, [position, dynamic](Core& core, Sizes at) {
    at.insert(at.begin(), position.begin(), position.end());
    if (dynamic) at[0] = core[*dynamic].scalar.unknown == 0 ? core[*dynamic].scalar.bits : -1;
    return at;
  });
}

void compile_iota(Compiler& compiler, const Operation& operation) {
  const Type& type = compiler.type(operation.result());
  std::vector<std::int64_t> axes = {operation.integer_or("dimension", 0)};
  if (const auto listed = operation.attribute("dimensions"); !listed.empty()) {
    axes = integers_in(listed);
  }
  for (const std::int64_t axis : axes) {
    if (axis < 0 || axis >= std::ssize(type.shape))
      throw TextError("the iota has no such dimension");
  }
  Value value;
  value.fill(compiler.followed_lanes(operation.result()), [&](std::int64_t index) {
    const Sizes at = coordinates_of(index, type.shape);
    std::uint64_t count = 0;
    for (const std::int64_t axis : axes) {
      count = count * static_cast<std::uint64_t>(type.shape.begin()[axis]) +
              static_cast<std::uint64_t>(at.begin()[axis]);
    }
    return Scalar{wrapped(count, type.bits)};
  });
  compiler.emit(
      [value, result = operation.result(), cost = cost_of(compiler, operation)](Core& core) {
        core[result] = value;
        core.emit_work(cost);
      });
}

/// The first list of `dimension_numbers` names the left operand's contracted dimensions.
std::int64_t contraction_depth(const Operation& operation, const Type& left) {
  if (left.shape.size() < 2) return left.elements();
  const auto lists = items_in(inside(operation.attribute("dimension_numbers")));
  if (lists.empty())
    return left.shape.end()[operation.integer_or("transpose_lhs", 0) != 0 ? -2 : -1];
  const std::vector<std::int64_t> axes = integers_in(lists.front());
  std::int64_t depth = 1;
  for (std::size_t axis = 0; axis < left.shape.size(); ++axis) {
    if (std::ranges::count(axes, static_cast<std::int64_t>(axis)) > 0) depth *= left.shape[axis];
  }
  return depth;
}

void compile_matmul(Compiler& compiler, const Operation& operation) {
  const Type& left = compiler.type(operation.operand(0));
  const Compute cost = compiler.compiled().chip.matmul(
      compiler.type(operation.result()), contraction_depth(operation, left), left,
      contains(operation.attribute("precision"), "fp32"));
  compiler.emit([cost](Core& core) { core.emit_work(cost); });
}

}  // namespace

Compute cost_of(const Compiler& compiler, const Operation& operation) {
  const Chip& chip = compiler.compiled().chip;
  std::vector<ValueId> values = operation.values();
  values.insert(values.end(), operation.results.begin(), operation.results.end());
  // Whole registers are only given other names.
  if (operation.name == "tpu.concatenate" && std::ranges::all_of(values, [&](ValueId value) {
        return Chip::fills_lanes(compiler.type(value));
      }))
    return chip.scalar;
  std::optional<Compute> cost;
  for (const ValueId value : values) {
    if (!compiler.type(value).is_vector()) continue;
    const Compute pass = chip.elementwise(compiler.type(value), is_transcendental(operation.name));
    if (!cost || pass.cycles > cost->cycles) cost = pass;
  }
  return cost.value_or(chip.scalar);
}

void compile_opaque(Compiler& compiler, const Operation& operation) {
  compiler.emit([cost = cost_of(compiler, operation)](Core& core) { core.emit_work(cost); });
}

Handlers vector_handlers() {
  static constexpr Compiler::Handler kHandlers[] = {
      {"tpu.assume_layout", compile_identity},
      {"tpu.assume_multiple", compile_identity},
      {"tpu.iota", compile_iota},
      {"tpu.matmul", compile_matmul},
      {"tpu.matmul_acc_lhs", compile_opaque},
      {"tpu.matmul_lhs_fifo", compile_opaque},
      {"tpu.matmul_push_rhs", compile_opaque},
      {"tpu.prng_set_seed_32", compile_opaque},
      {"tpu.reshape", compile_identity},
      {"vector.broadcast", compile_broadcast},
      {"vector.extract", compile_extract},
      {"vector.extract_strided_slice", compile_strided_slice},
      {"vector.shape_cast", compile_identity},
      {"vector.splat", compile_broadcast},
      {"vector.step", compile_iota},
  };
  return kHandlers;
}

}  // namespace inflight::mosaic
