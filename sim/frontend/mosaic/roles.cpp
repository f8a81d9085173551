#include "frontend/mosaic/roles.h"

#include <fmt/core.h>

#include <utility>

#include "text/error.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

struct Signature {
  std::string_view name;
  /// All roles in generic order. A `*` marks those that may have none or several operands.
  std::string_view generic;
  /// The roles that custom syntax gives with no keyword, in its order.
  std::string_view bare = {};
};

constexpr std::string_view kCopy =
    "source *source_semaphore target *target_semaphore *device_id *core_id *subcore_id";

constexpr Signature kSignatures[] = {
    {"memref.load", "base *indices", "base"},
    {"memref.store", "value base *indices", "value base"},
    {"vector.load", "base *indices", "base"},
    {"vector.store", "value base *indices", "value base"},
    {"vector.maskedload", "base *indices masked fill", "base masked fill"},
    {"vector.maskedstore", "base *indices masked value", "base masked value"},
    {"tpu.load", "base *indices", "base"},
    {"tpu.store", "value base *indices *masked", "base value"},
    {"tpu.vector_load", "base *indices *masked", "base"},
    {"tpu.vector_store", "value base *indices *masked", "base value"},
    {"tpu.strided_load", "base *indices", "base"},
    {"tpu.strided_store", "value base *indices", "base value"},
    {"tpu.vector_load_idx", "base *indices *masked", "base"},
    {"tpu.vector_store_idx", "value base *indices *masked", "base value"},
    {"tpu.fetch_and_add_sync", "base *indices value subcore_id", "base value subcore_id"},
    {"tpu.memref_slice", "base *indices *sizes", "base"},
    {"tpu.reinterpret_cast", "base *offset *sizes", "base offset"},
    {"tpu.enqueue_dma", kCopy},
    {"tpu.wait_dma", kCopy},
    {"tpu.wait_dma2", "semaphore src dst *device_id *core_id"},
    {"tpu.enqueue_indirect_dma", "source target offsets semaphore *offset_filter"},
    {"tpu.wait_indirect_dma", "semaphore src dst"},
    {"tpu.sem_signal", "semaphore amount *device_id *core_id *subcore_id", "semaphore amount"},
    {"tpu.sem_wait", "semaphore amount", "semaphore amount"},
};

const Signature* signature_of(const Operation& operation) {
  if (operation.name == "tpu.wait_dma" && operation.operands.size() == 2) {
    throw TextError(
        "the two-operand tpu.wait_dma was removed from Mosaic in October 2025, and tpu.wait_dma2 "
        "replaces it; dump the kernel again with a newer JAX");
  }
  const auto* found = std::ranges::find(kSignatures, operation.name, &Signature::name);
  return found == std::end(kSignatures) ? nullptr : found;
}

/// With no sizes given, the first role that may vary takes what the others leave.
std::vector<std::int64_t> segment_sizes(const Operation& operation,
                                        const std::vector<std::string_view>& roles) {
  for (const std::string_view key : {"operandSegmentSizes", "operand_segment_sizes"}) {
    if (!operation.attribute(key).empty()) return integers_in(operation.attribute(key));
  }
  const auto varies = [](std::string_view role) { return role.starts_with('*'); };
  std::int64_t spare =
      std::ssize(operation.operands) - std::ssize(roles) + std::ranges::count_if(roles, varies);
  std::vector<std::int64_t> sizes;
  sizes.reserve(roles.size());
  for (const std::string_view role : roles) {
    sizes.push_back(varies(role) ? std::exchange(spare, 0) : 1);
  }
  return sizes;
}

}  // namespace

void name_generic_operands(Operation& operation) {
  const Signature* signature = signature_of(operation);
  if (signature == nullptr) return;
  std::vector<std::string_view> roles = split(signature->generic, ' ');
  const std::vector<std::int64_t> sizes = segment_sizes(operation, roles);
  auto next = operation.operands.begin();
  bool fits = true;
  for (std::size_t i = 0; fits && i < std::min(sizes.size(), roles.size()); ++i) {
    fits = sizes[i] >= 0 && sizes[i] <= operation.operands.end() - next;
    consume_prefix(roles[i], "*");
    for (std::int64_t n = 0; fits && n < sizes[i]; ++n) (next++)->role = roles[i];
  }
  if (!fits || next != operation.operands.end()) {
    throw TextError(fmt::format("the operands of {} are not the expected ones ({})", operation.name,
                                signature->generic));
  }
}

void name_custom_operands(Operation& operation) {
  const Signature* signature = signature_of(operation);
  if (signature == nullptr) return;
  std::string_view bare = signature->bare;
  for (Operand& operand : operation.operands) {
    if (operand.role.empty()) operand.role = take_word(bare);
    if (operand.role == "[") operand.role = "indices";
    if (operand.role == "<") operand.role = "sizes";
    if (operand.role.empty() || !contains(signature->generic, operand.role)) {
      throw TextError(fmt::format("{} has an operand other than the expected ones ({})",
                                  operation.name, signature->generic));
    }
  }
}

}  // namespace inflight::mosaic
