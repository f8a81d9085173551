#include "frontend/mosaic/index_vectors.h"

#include <algorithm>
#include <ranges>

namespace inflight::mosaic {
namespace {

constexpr std::int64_t kShortVector = 1024;
/// As many words as the largest VMEM holds.
constexpr std::int64_t kLongestVector = 1 << 25;

class IndexSlice {
 public:
  explicit IndexSlice(Module& module) : module_(module), is_index_(module.values.size()) {}

  void follow_all() {
    for (const Operation& function : module_.functions) follow_in(function);
    // Only now is it known whether stores matter.
    if (!reads_indices_back_) return;
    for (const Operation& function : module_.functions) follow_in(function);
  }

 private:
  /// Every use follows its definition, so one pass from the end finds all.
  void follow_in(const Operation& parent) {
    for (const Region& region : parent.regions) {
      for (const Operation& operation : std::views::reverse(region.operations)) {
        follow_in(operation);
        if (!steers(operation)) continue;
        reads_indices_back_ |= reads_vector_memory(operation);
        for (const Operand& operand : operation.operands) {
          if (operand.role != "masked") follow(operand.value);
        }
      }
    }
  }

  bool steers(const Operation& operation) const {
    if (operation.name.ends_with("_idx") || !operation.regions.empty()) return true;
    if (operation.results.empty()) return reads_indices_back_ || !operation.name.ends_with("store");
    return std::ranges::any_of(operation.results, [&](ValueId value) {
      const Type& type = module_.type(value);
      return is_index_[index_of(value)] ||
             (type.is_integer() && !type.is_vector() && !type.is_memref());
    });
  }

  bool reads_vector_memory(const Operation& operation) const {
    const auto is_in = [&](std::string_view role, std::string_view space) {
      const std::optional<ValueId> ref = operation.find(role);
      return ref && module_.type(*ref).space.starts_with(space);
    };
    return operation.name.ends_with("indirect_dma") || is_in("target", "smem") ||
           (operation.name.ends_with("load") && !is_in("base", "smem"));
  }

  void follow(ValueId id) {
    ValueInfo& value = module_.values[id];
    if (!value.type.is_integer() || value.type.is_memref() ||
        value.type.elements() > kLongestVector)
      return;
    is_index_[index_of(id)] = true;
    value.followed_lanes = value.type.elements();
  }

  Module& module_;
  std::vector<bool> is_index_;
  bool reads_indices_back_ = false;
};

}  // namespace

void choose_followed_lanes(Module& module) {
  for (ValueInfo& value : module.values) {
    if (value.type.elements() <= kShortVector) value.followed_lanes = value.type.elements();
  }
  IndexSlice(module).follow_all();
}

}  // namespace inflight::mosaic
