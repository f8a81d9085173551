#include "frontend/mosaic/dead_code.h"

#include <ranges>

#include "text/strings.h"

namespace inflight::mosaic {
namespace {

bool has_no_effect(const Operation& operation) {
  const std::string_view name = operation.name;
  return !operation.results.empty() && operation.regions.empty() &&
         (name.starts_with("arith.") || name.starts_with("math.") || name.starts_with("vector.") ||
          name.starts_with("tpu.memref_") ||
          is_one_of(name, {"memref.load", "tpu.load", "tpu.vector_load", "tpu.strided_load",
                           "tpu.vector_load_idx", "tpu.assume_multiple", "tpu.bitcast"}));
}

/// Every use follows its definition, so one pass from the end finds all that is live.
void sweep(Region& region, std::vector<bool>& used) {
  std::vector<Operation> live;
  for (Operation& operation : std::views::reverse(region.operations)) {
    const auto is_used = [&](ValueId value) -> bool { return used[index_of(value)]; };
    if (has_no_effect(operation) && std::ranges::none_of(operation.results, is_used)) continue;
    for (const Operand& operand : operation.operands) used[index_of(operand.value)] = true;
    for (Region& inner : operation.regions) sweep(inner, used);
    live.push_back(std::move(operation));
  }
  std::ranges::reverse(live);
  region.operations = std::move(live);
}

}  // namespace

void remove_dead_code(Module& module) {
  std::vector<bool> used(module.values.size());
  for (Operation& function : module.functions) {
    for (Region& body : function.regions) sweep(body, used);
  }
}

}  // namespace inflight::mosaic
