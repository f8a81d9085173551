// Starting local, remote and indirect DMAs.

#include <fmt/core.h>

#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/core.h"

namespace inflight::mosaic {
namespace {

/// A DMA raises a regular semaphore by 1.
std::uint64_t amount_for(const View& semaphore, const View& moved) {
  return semaphore.buffer->counts_bytes ? moved.bytes() : 1;
}

void check_bounds(Core& core, const View& view, std::string_view side) {
  if (!view.overruns) return;
  core.remark(Remark::Level::error, kind::kOutOfBounds.name,
              fmt::format("the {} of this DMA reaches outside {}", side, view.buffer->name));
}

void move_contents(Core& core, const View& source, const View& target, const CoreId& owner) {
  World& world = core.world();
  const Footprint from = core.footprint(source, core.id());
  const Footprint to = core.footprint(target, owner);
  state::KnownMemory& memory = world.memory(to.space, owner);
  world.sources(*target.buffer) |= world.sources(*source.buffer) | from.unknown | to.unknown;
  if (to.unknown != 0) {
    memory.forget(core.whole_buffer(*target.buffer, owner));
  } else if (from.unknown != 0 || from.bytes() != to.bytes()) {
    memory.forget(to);
  } else {
    memory.copy(world.memory(from.space, core.id()), from, to);
  }
}

void verify_dma(const Compiler& compiler, const Operation& operation) {
  const Type& source = compiler.type(operation.operand("source"));
  const Type& target = compiler.type(operation.operand("target"));
  const bool is_remote = PeerOperands(operation).any();
  const std::int64_t priority = operation.integer_or("priority", 0);
  if (source.shape != target.shape || source.element != target.element) {
    throw TextError("the source and target of a DMA must have one shape and element type");
  }
  if (is_remote != operation.find("source_semaphore").has_value()) {
    throw TextError("a DMA has a source semaphore if it is remote, and only then");
  }
  if (priority != 0 && (priority != 1 || is_remote)) {
    throw TextError("a DMA's priority is 0 or, if it is local, 1");
  }
  if (operation.integer_or("strict_ordering", 0) != 0 && !compiler.compiled().chip.sparse) {
    throw TextError("only a SparseCore has strict_ordering");
  }
}

void compile_dma(Compiler& compiler, const Operation& operation) {
  verify_dma(compiler, operation);
  std::optional<ValueId> sent = operation.find("source_semaphore");
  if (sent) compiler.semaphore_ref(*sent);
  compiler.emit([sent, from = compiler.data_ref(operation.operand("source")),
                 to = compiler.data_ref(operation.operand("target")),
                 done = compiler.semaphore_ref(operation.operand("target_semaphore")),
                 is_urgent = operation.integer_or("priority", 0) == 0,
                 peer = PeerOperands(operation)](Core& core) {
    const Chip& chip = core.compiled().chip;
    const CoreId owner = peer.resolve(core, done);
    const View& source = core.view(from);
    const View& target = core.view(to);
    if (source.elements() != target.elements()) throw GiveUp{"the DMA's two sides differ in size"};
    check_bounds(core, source, "source");
    check_bounds(core, target, "target");
    Transfer copy{.operation = target.buffer->is_global() ? chip.copy_out : chip.copy_in,
                  .source = core.footprint(source, core.id()),
                  .destination = core.footprint(target, owner),
                  .done = core.semaphore(core.view(done), owner),
                  .amount = amount_for(core.view(done), target)};
    if (!is_urgent) copy.operation = chip.low_priority_copy;
    if (sent) {
      copy.operation = chip.remote_copy;
      copy.sent = core.semaphore(core.view(*sent), core.id());
    }
    move_contents(core, source, target, owner);
    if (CoreTerms* const terms = core.terms()) {
      terms->note_global(from, copy.source, false);
      terms->note_global(to, copy.destination, true);
    }
    core.emit_after_accesses(std::move(copy));
  });
}

/// Row i of the dense side, in VMEM, pairs with row offsets[i] of the indexed side.
class IndirectDma {
 public:
  IndirectDma(const Compiler& compiler, const Operation& operation)
      : gathers_(compiler.type(operation.operand("target")).space == "vmem"),
        indexed_(compiler.data_ref(operation.operand(gathers_ ? "source" : "target"))),
        dense_(compiler.data_ref(operation.operand(gathers_ ? "target" : "source"))),
        offsets_(operation.operand("offsets")),
        semaphore_(compiler.semaphore_ref(operation.operand("semaphore"))),
        filter_(operation.find("offset_filter")),
        adds_(operation.integer_or("add", 0) != 0),
        offsets_in_memory_(compiler.type(offsets_).is_memref()),
        axis_(compiler.type(offsets_).shape.size() - 1) {
    const Type& offsets = compiler.type(offsets_);
    if (axis_ > 1 || offsets.element != "i32" || compiler.type(dense_).shape.size() <= axis_ ||
        compiler.type(indexed_).shape.size() <= axis_) {
      throw TextError(
          "an indirect DMA takes int32 offsets of shape [n] or [1, n], one for each row");
    }
  }

  void operator()(Core& core) const {
    if (!offsets_in_memory_) core.index(offsets_);
    const SyncVariable semaphore = core.semaphore(core.view(semaphore_), core.id());
    Transfer copy{.operation = core.compiled().chip.copy_in,
                  .source = indexed_bytes(core),
                  .destination = core.footprint(core.view(dense_), core.id()),
                  .done = semaphore,
                  .amount = amount_for(core.view(semaphore_), core.view(dense_))};
    if (!gathers_) std::swap(copy.source, copy.destination);
    if (!gathers_ && adds_) copy.atomicity = Transfer::Atomicity::atomic;
    if (adds_) core.world().memory(copy.destination.space, core.id()).forget(copy.destination);
    core.emit_after_accesses(std::move(copy));
    if (!offsets_in_memory_) return;
    // Nothing says when the offsets are read, so they are in use until the wait.
    core.emit_continuation(Transfer{.operation = core.compiled().chip.copy_in,
                                    .extends = true,
                                    .source = core.footprint(core.view(offsets_), core.id()),
                                    .done = semaphore,
                                    .amount = 0});
  }

 private:
  Scalar offset_of(Core& core, std::int64_t row) const {
    if (!offsets_in_memory_) return core[offsets_].lane(row);
    View word = core.view(offsets_);
    word.narrow(axis_, {row}, 1);
    const Footprint bytes = core.footprint(word, core.id());
    const state::Datum datum =
        bytes.empty() || bytes.unknown != 0
            ? state::Datum{}
            : core.world().memory(bytes.space, core.id()).load(bytes.base, 4);
    if (datum.known) return {static_cast<std::int32_t>(datum.bits)};
    const InputSet inputs = datum.inputs | word.unknown | core.world().sources(*word.buffer);
    return {.unknown = inputs != 0 ? inputs : kNotModelled};
  }

  /// Also moves the known contents of each row.
  Footprint indexed_bytes(Core& core) const {
    const View& table = core.view(indexed_);
    const View& dense = core.view(dense_);
    std::vector<ByteRange> ranges;
    std::set<std::int64_t> seen;
    InputSet unknown = 0;
    for (std::int64_t i = 0; i < dense.axes[axis_].valid; ++i) {
      const Scalar offset = offset_of(core, i);
      if (filter_ && offset.unknown == 0 && offset.bits == core.known(*filter_, "the filter"))
        continue;
      View row = table;
      View partner = dense;
      row.narrow(axis_, offset, 1);
      partner.narrow(axis_, {i}, 1);
      check_bounds(core, row, gathers_ ? "source" : "target");
      move_contents(core, gathers_ ? row : partner, gathers_ ? partner : row, core.id());
      unknown |= row.unknown;
      if (row.unknown != 0) continue;
      row.append_ranges(ranges);
      if (!gathers_ && !adds_ && !seen.insert(offset.bits).second) {
        core.remark(Remark::Level::warning, kind::kDuplicateOffset.name,
                    fmt::format("this scatter writes row {} of {} twice, and either write may win",
                                offset.bits, table.buffer->name));
      }
    }
    if (unknown == 0) return core.footprint(*table.buffer, ranges);
    return core.compiled().footprints.shapes().unlocated(
        table.buffer->space.value_or(SpaceId::global), dense.bytes(), unknown,
        core.compiled().layout.address(*table.buffer, core.id()));
  }

  bool gathers_;
  ValueId indexed_;
  ValueId dense_;
  ValueId offsets_;
  ValueId semaphore_;
  std::optional<ValueId> filter_;
  bool adds_;
  bool offsets_in_memory_;
  std::size_t axis_;
};

void compile_indirect_dma(Compiler& compiler, const Operation& operation) {
  compiler.emit(IndirectDma(compiler, operation));
}

}  // namespace

Handlers dma_handlers() {
  static constexpr Compiler::Handler kHandlers[] = {
      {"tpu.enqueue_dma", compile_dma},
      {"tpu.enqueue_indirect_dma", compile_indirect_dma},
  };
  return kHandlers;
}

}  // namespace inflight::mosaic
