// Signals, waits and barriers.

#include <fmt/core.h>

#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/core.h"
#include "frontend/mosaic/lasting_semaphores.h"

namespace inflight::mosaic {
namespace {

void take(Core& core, ValueId semaphore, std::int64_t amount, const View* data = nullptr,
          bool is_sent = false) {
  inherit_shortfall(core, core.view(semaphore), amount, data, is_sent);
  core.emit(AwaitValue{
      .variable = core.semaphore(core.view(semaphore), core.id()), .least = amount, .takes = true});
}

/// A wait names no DMA: `sized_like` gives an amount, and any peer that it names means nothing.
void emit_dma_wait(Compiler& compiler, ValueId semaphore, ValueId sized_like,
                   bool is_sent = false) {
  compiler.emit([is_sent, semaphore = compiler.semaphore_ref(semaphore),
                 ref = compiler.data_ref(sized_like)](Core& core) {
    const bool counts_bytes = core.view(semaphore).buffer->counts_bytes;
    take(core, semaphore, counts_bytes ? static_cast<std::int64_t>(core.view(ref).bytes()) : 1,
         &core.view(ref), is_sent);
  });
}

void compile_wait_dma2(Compiler& compiler, const Operation& operation) {
  // Only the wait for a send names a core.
  emit_dma_wait(compiler, operation.operand("semaphore"), operation.operand("dst"),
                operation.find("core_id").has_value());
}

void compile_wait_dma(Compiler& compiler, const Operation& operation) {
  const bool on_target = operation.integer_or("wait_target", 1) != 0;
  emit_dma_wait(compiler, operation.operand(on_target ? "target_semaphore" : "source_semaphore"),
                operation.operand(on_target ? "target" : "source"), !on_target);
}

void compile_wait_indirect(Compiler& compiler, const Operation& operation) {
  const bool gathers = compiler.type(operation.operand("dst")).space == "vmem";
  emit_dma_wait(compiler, operation.operand("semaphore"),
                operation.operand(gathers ? "dst" : "src"));
}

void compile_wait(Compiler& compiler, const Operation& operation) {
  compiler.emit([semaphore = compiler.semaphore_ref(operation.operand("semaphore")),
                 value = operation.operand("amount")](Core& core) {
    const std::int64_t amount = core.known(value, "the amount");
    if (amount < 0 || amount > INT32_MAX)
      throw GiveUp{fmt::format("a wait for {} is undefined", amount)};
    take(core, semaphore, amount);
  });
}

void compile_signal(Compiler& compiler, const Operation& operation) {
  compiler.emit([semaphore = compiler.semaphore_ref(operation.operand("semaphore")),
                 amount = operation.operand("amount"), peer = PeerOperands(operation)](Core& core) {
    core.emit_after_accesses(
        Signal{.variable = core.semaphore(core.view(semaphore), peer.resolve(core, semaphore)),
               .value = static_cast<std::int32_t>(core.known(amount, "the amount"))});
  });
}

void compile_read(Compiler& compiler, const Operation& operation) {
  compiler.emit([result = operation.result()](Core& core) {
    core[result].set({.unknown = kTiming});
    core.emit(core.compiled().chip.scalar);
  });
}

void compile_barrier_semaphore(Compiler& compiler, const Operation& operation) {
  compiler.emit([result = operation.result()](Core& core) {
    core[result].view = {.buffer = core.compiled().barrier_semaphore};
  });
}

void compile_subcore_barrier(Compiler& compiler, const Operation& /*operation*/) {
  compiler.emit([](Core& core) {
    // The sequencer is no member of it.
    const Barrier barrier = core.compiled().kernel.sequencer != nullptr
                                ? Barrier{1, core.compiled().subcores()}
                                : Barrier{};
    core.emit_after_accesses(Arrive{barrier});
    core.emit_continuation(AwaitPhase{.barrier = barrier, .own_phase = barrier.id != 0});
  });
}

}  // namespace

Handlers semaphore_handlers() {
  static constexpr Compiler::Handler kHandlers[] = {
      {"tpu.barrier", compile_subcore_barrier}, {"tpu.sem_barrier", compile_barrier_semaphore},
      {"tpu.sem_read", compile_read},           {"tpu.sem_signal", compile_signal},
      {"tpu.sem_wait", compile_wait},           {"tpu.wait_dma", compile_wait_dma},
      {"tpu.wait_dma2", compile_wait_dma2},     {"tpu.wait_indirect_dma", compile_wait_indirect},
  };
  return kHandlers;
}

}  // namespace inflight::mosaic
