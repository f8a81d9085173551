#include "frontend/amdgpu/memory/caches.h"

#include "frontend/amdgpu/wave.h"
#include "text/strings.h"

namespace inflight::amdgpu {

namespace {

// Write-backs, invalidations and prefetches. They touch no bytes, but most take a place on a
// counter.

using Row = std::optional<OperationId> Target::*;

void maintain(Wave& wave, std::optional<OperationId> operation, MemoryScope scope,
              MemoryScope& invalidated) {
  if (!operation) return;
  if (wave.target().machine.operations[*operation].invalidates)
    invalidated = std::max(invalidated, scope);
  wave.has_accessed_memory = true;
  wave.emit(Transfer{.operation = *operation, .scope = scope});
}

/// On a chip that has no row for it, it is counted as `kLike` is.
template <Row kOperation, OperationId Target::* kLike>
void run_counted_upkeep(Wave& wave, const Instruction& instruction) {
  maintain(wave, (wave.target().*kOperation).value_or(wave.target().*kLike),
           instruction.modifiers.scope, wave.invalidated_vector);
}

void run_buffer_invalidate(Wave& wave, const Instruction& instruction) {
  maintain(wave, wave.target().invalidate, instruction.modifiers.scope, wave.invalidated_vector);
}

/// Below device scope there is nothing to write back.
void run_buffer_write_back(Wave& wave, const Instruction& instruction) {
  if (instruction.modifiers.scope >= MemoryScope::device)
    maintain(wave, wave.target().write_back, instruction.modifiers.scope, wave.invalidated_vector);
}

template <Row kOperation>
void run_scalar_upkeep(Wave& wave, const Instruction& /*instruction*/) {
  maintain(wave, wave.target().*kOperation, MemoryScope::system, wave.invalidated_scalar);
}

void run_prefetch(Wave& wave, const Instruction& /*instruction*/) {
  if (const auto operation = wave.target().prefetch) wave.emit(Transfer{.operation = *operation});
}

}  // namespace

std::string spell_scope(MemoryScope scope, const Target& target) {
  return std::string(
      target.generation.scope_modifiers[std::min(index_of(scope), index_of(MemoryScope::system))]);
}

std::string spell_upkeep(const std::string& operation, MemoryScope scope, const Target& target) {
  const bool invalidates = operation.ends_with("invalidate");
  if (operation.starts_with("scalar")) return invalidates ? "s_dcache_inv" : "s_dcache_wb";
  return std::string(invalidates ? target.generation.invalidation : target.generation.write_back) +
         " " + spell_scope(scope, target);
}

void add_cache_maintenance(OpcodeTable& table) {
  table.add("global_inv", {run_counted_upkeep<&Target::invalidate, &Target::load>});
  table.add("global_wb", {run_counted_upkeep<&Target::write_back, &Target::store>});
  table.add("global_wbinv",
            {run_counted_upkeep<&Target::write_back_and_invalidate, &Target::store>});
  table.add("buffer_inv", {run_buffer_invalidate, "*"});
  table.add("buffer_wbl2", {run_buffer_write_back, "*"});
  table.add("s_dcache_inv s_dcache_inv_vol", {run_scalar_upkeep<&Target::scalar_invalidate>, "*"});
  table.add("s_dcache_wb s_dcache_wb_vol", {run_scalar_upkeep<&Target::scalar_write_back>, "*"});
  table.add("global_prefetch_b8 flat_prefetch_b8", {run_prefetch, "a?b"});
}

}  // namespace inflight::amdgpu
