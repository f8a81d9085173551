#pragma once

#include "frontend/mosaic/bundles.h"
#include "frontend/mosaic/core_terms.h"
#include "frontend/mosaic/pipeline.h"
#include "frontend/mosaic/value.h"
#include "frontend/mosaic/world.h"
#include "frontend/simt/chosen_sides.h"
#include "frontend/simt/op_queue.h"

namespace inflight::mosaic {

/// Runs a compiled kernel for one thread. Its methods throw GiveUp when it cannot go on.
class Core final : public Stream {
 public:
  Core(const CompiledKernel& compiled, World& world, const CoreId& id);

  const Op& next() override;
  std::optional<std::uint64_t> state_digest() override;

  const CompiledKernel& compiled() const { return compiled_; }
  World& world() { return world_; }
  const CoreId& id() const { return id_; }
  const Site& site() const { return *site_; }
  Pipeline& pipeline() { return pipeline_; }
  /// Null unless the replay is part of a search.
  CoreTerms* terms() { return terms_.get(); }
  simt::ChosenSides& chosen() { return chosen_; }

  Value& operator[](ValueId value) { return values_[value]; }
  /// An integer that the replay cannot do without. `what` names it for the message.
  std::int64_t known(ValueId value, std::string_view what);
  /// An integer that places an access on the chip. It need not be known.
  const Scalar& index(ValueId value) {
    if (terms_) terms_->shape(value);
    return values_[value].scalar;
  }
  const View& view(ValueId value);
  /// Copies all at once, as a loop passes values to its next turn.
  void assign(const std::vector<ValueId>& targets, const std::vector<ValueId>& sources);
  /// What the conditions depend on whose branches are both being replayed, outermost first.
  std::vector<InputSet>& guesses() { return guesses_; }

  void jump(Label label) { next_ = compiled_.labels[label]; }
  void loop_back(Label label);
  /// Runs the code at `label` up to its `return_from_call`.
  void call(Label label);
  void return_from_call() { in_call_ = false; }

  Op& emit(Op::Action action, const Site* site = nullptr);
  /// Arithmetic on scalars or vectors.
  void emit_work(const Compute& work);
  /// Work that nothing else can hide.
  void emit_alone(const Compute& work) { bundles_.add_alone(*site_, work); }
  /// A load or a store. Arithmetic goes on beside it.
  void emit_access(Transfer transfer);
  /// Something that must not overtake the core's loads and stores.
  void emit_after_accesses(Op::Action action, const Site* site = nullptr);
  /// A further effect of what was just emitted.
  void emit_continuation(Op::Action action);
  void remark(Remark::Level level, std::string_view kind, std::string_view message);

  Footprint footprint(const View& view, const CoreId& owner) const;
  /// Ranges that count from the start of this core's own copy of a buffer.
  Footprint footprint(const Buffer& buffer, std::vector<ByteRange>& ranges) const;
  Footprint whole_buffer(const Buffer& buffer, const CoreId& owner) const;
  SyncVariable semaphore(const View& view, const CoreId& owner) const;

 private:
  void step();

  const CompiledKernel& compiled_;
  World& world_;
  CoreId id_;
  IdVector<ValueId, Value> values_;
  std::vector<Value> in_transit_;
  std::vector<InputSet> guesses_;
  Pipeline pipeline_;
  std::size_t next_ = 0;
  bool in_call_ = false;
  const Site* site_ = nullptr;
  simt::OpQueue queue_;
  Bundles bundles_;
  simt::ChosenSides chosen_;
  std::unique_ptr<CoreTerms> terms_;
};

/// The core that an operation's `device_id`, `core_id` and `subcore_id` name.
class PeerOperands {
 public:
  explicit PeerOperands(const Operation& operation);

  bool any() const { return device_ || core_ || subcore_; }
  /// Whatever neither they nor the type of `target` name is the same as the issuer's.
  CoreId resolve(Core& core, ValueId target) const;

 private:
  std::optional<ValueId> device_;
  std::optional<ValueId> core_;
  std::optional<ValueId> subcore_;
};

}  // namespace inflight::mosaic
