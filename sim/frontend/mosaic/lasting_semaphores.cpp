#include "frontend/mosaic/lasting_semaphores.h"

#include <fmt/core.h>

namespace inflight::mosaic {
namespace {

void add_to_balance(Core& core, const std::optional<SyncVariable>& semaphore, std::int64_t amount) {
  if (semaphore && core.compiled().launch.lasting_semaphores.contains(semaphore->index))
    core.world().balances[{semaphore->owner, semaphore->index}] += amount;
}

}  // namespace

void count_signals(Core& core, const Op& op) {
  if (const auto* const copy = std::get_if<Transfer>(&op.action)) {
    add_to_balance(core, copy->done, static_cast<std::int64_t>(copy->signalled()));
    add_to_balance(core, copy->sent, static_cast<std::int64_t>(copy->signalled()));
  } else if (const auto* const signal = std::get_if<Signal>(&op.action)) {
    add_to_balance(core, signal->variable, signal->value);
  } else if (const auto* const wait = std::get_if<AwaitValue>(&op.action)) {
    add_to_balance(core, wait->variable, -wait->least);
  }
}

void inherit_shortfall(Core& core, const View& semaphore, std::int64_t amount, const View* data,
                       bool is_sent) {
  const CompiledKernel& compiled = core.compiled();
  const SyncVariable variable = core.semaphore(semaphore, core.id());
  if (!compiled.launch.lasting_semaphores.contains(variable.index)) return;
  const std::int64_t shortfall = amount - core.world().balances[{variable.owner, variable.index}];
  const auto parameter =
      std::ranges::find(compiled.homes, semaphore.buffer) - compiled.homes.begin();
  const bool has_peers = compiled.launch.all_workgroups() * compiled.launch.waves > 1;
  // A peer's signal may be still to come.
  if (shortfall <= 0 || (has_peers && compiled.kernel.parameters[parameter].is_signalled)) return;

  Transfer copy{.operation = compiled.chip.copy_in, .done = variable, .amount = shortfall};
  if (data != nullptr && data->buffer->is_global())
    (is_sent ? copy.source : copy.destination) = core.footprint(*data, core.id());
  // The options of a search may lead to other waits in each replay.
  if (compiled.search == nullptr) {
    compiled.inherited_dmas.push_back({compiled.wave(core.id()), &core.site(), copy});
    core.world().has_found_inherited_dma = true;
  }
  core.emit_continuation(std::move(copy));
}

void start_inherited_dmas(Core& core) {
  for (const InheritedDma& dma : core.compiled().inherited_dmas) {
    if (dma.wave != core.compiled().wave(core.id())) continue;
    core.emit(dma.copy, dma.site).continues = true;
    core.world().log.add(Remark::Level::assumption, "inherited-dma", dma.site->line,
                         "this is taken to wait for what an earlier kernel started");
  }
}

}  // namespace inflight::mosaic
