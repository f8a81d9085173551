// A core's own loads and stores.

#include <fmt/core.h>

#include "frontend/mosaic/compiler.h"
#include "frontend/mosaic/core.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

/// A load or store of a box, or of one element for each lane of its index vectors.
class Access {
 public:
  Access(const Compiler& compiler, const Operation& operation)
      : base_(compiler.data_ref(operation.operand("base"))),
        indices_(operation.all("indices")),
        mask_(operation.find("masked")),
        stores_(operation.results.empty()),
        value_(stores_ ? operation.operand("value") : operation.result()),
        type_(compiler.type(value_)),
        by_lane_(operation.name.ends_with("_idx")),
        adds_(operation.integer_or("add", 0) != 0),
        box_(type_.shape),
        follows_lanes_(compiler.followed_lanes(value_) != 0),
        follows_contents_(type_.is_integer() && type_.bits % 8 == 0 && type_.bits <= 32 &&
                          follows_lanes_) {
    const Type& ref = compiler.type(base_);
    if (compiler.compiled().chip.space(ref.space) == SpaceId::global) {
      throw TextError(fmt::format("{} cannot reach HBM; only a DMA can", operation.name));
    }
    if (indices_.size() != ref.shape.size() || (!by_lane_ && box_.size() > indices_.size())) {
      throw TextError(fmt::format("{} needs an index for each dimension", operation.name));
    }
    if (by_lane_) box_.clear();
    box_.insert(box_.begin(), indices_.size() - box_.size(), 1);
    if (const auto listed = operation.attribute("strides"); !listed.empty()) {
      steps_ = integers_in(listed);
    }
    steps_.resize(box_.size(), 1);
    if (std::ranges::any_of(steps_, [](std::int64_t step) { return step < 0; })) {
      throw TextError("a stride is negative");
    }
  }

  void operator()(Core& core) const {
    for (const ValueId index : indices_) core.index(index);
    const View box = by_lane_ ? core.view(base_) : box_in(core);
    const bool is_masked =
        mask_ && (core[*mask_].lanes || core[*mask_].scalar.unknown == 0) && follows_lanes_;
    const Footprint bytes =
        by_lane_ || is_masked ? bytes_by_lane(core, box) : core.footprint(box, core.id());
    if (!by_lane_ && !mask_ && box.overruns) {
      core.remark(Remark::Level::incomplete, kind::kOutOfBounds.name,
                  fmt::format("this reaches outside {}; only the part inside is checked",
                              box.buffer->name));
    }
    core.emit_access(stores_ ? Transfer{.destination = bytes} : Transfer{.source = bytes});
    core.pipeline().note_access(*box.buffer, bytes, stores_);
    stores_ ? store(core, box, bytes) : load(core, box, bytes);
    if (CoreTerms* const terms = core.terms()) {
      stores_ ? terms->will_store(value_, !mask_ && !by_lane_ && !adds_)
              : terms->load(value_, box, bytes, indices_);
    }
  }

 private:
  View box_in(Core& core) const {
    View view = core.view(base_);
    for (std::size_t axis = 0; axis < box_.size(); ++axis) {
      // A stride of 0 repeats one element.
      view.narrow(axis, core[indices_[axis]].scalar, steps_[axis] == 0 ? 1 : box_[axis],
                  std::max<std::int64_t>(steps_[axis], 1));
    }
    return view;
  }

  Scalar enabled(Core& core, std::int64_t lane) const {
    return mask_ ? core[*mask_].lane(lane) : Scalar{-1};
  }

  View element(Core& core, View view, std::int64_t lane) const {
    const Sizes at = by_lane_ ? Sizes() : coordinates_of(lane, box_);
    for (std::size_t axis = 0; axis < box_.size(); ++axis) {
      view.narrow(
          axis,
          by_lane_ ? core[indices_[axis]].lane(lane) : Scalar{steps_[axis] == 0 ? 0 : at[axis]}, 1);
    }
    return view;
  }

  Footprint bytes_by_lane(Core& core, const View& box) const {
    std::vector<ByteRange> ranges;
    bool located = true;
    for (std::int64_t lane = 0; located && lane < type_.elements(); ++lane) {
      const Scalar on = enabled(core, lane);
      if (on.unknown == 0 && on.bits == 0) continue;
      const View one = element(core, box, lane);
      located = one.unknown == 0;
      one.append_ranges(ranges);
    }
    return located ? core.footprint(*box.buffer, ranges) : core.footprint(box, core.id());
  }

  /// Nothing if the lane is masked off, out of bounds or not located.
  std::optional<Address> address_of(Core& core, const View& box, std::int64_t lane) const {
    const View one = element(core, box, lane);
    const Scalar on = enabled(core, lane);
    if (one.outside || (one.unknown | on.unknown) != 0 || on.bits == 0) return std::nullopt;
    return core.compiled().layout.address(*box.buffer, core.id()) +
           static_cast<Address>(one.offset / 8);
  }

  void load(Core& core, const View& box, const Footprint& bytes) const {
    if (!type_.is_integer()) return;
    const InputSet sources = core.world().sources(*box.buffer);
    const InputSet otherwise = box.unknown | (sources != 0 ? sources : kNotModelled);
    const state::KnownMemory& memory = core.world().memory(bytes.space, core.id());
    if (!follows_contents_ || bytes.empty() || !memory.may_hold(bytes.base, bytes.end())) {
      core[value_].set({.unknown = otherwise});
      return;
    }
    const auto lane_at = [&](std::int64_t lane) -> Scalar {
      const std::optional<Address> address = address_of(core, box, lane);
      const state::Datum datum = address ? memory.load(*address, type_.bits / 8) : state::Datum{};
      if (datum.known) return {wrapped(datum.bits, type_.bits)};
      return {.unknown = datum.inputs != 0 ? datum.inputs : otherwise};
    };
    type_.is_vector() ? core[value_].fill(type_.elements(), lane_at) : core[value_].set(lane_at(0));
  }

  void store(Core& core, const View& box, const Footprint& bytes) const {
    state::KnownMemory& memory = core.world().memory(bytes.space, core.id());
    memory.forget(bytes.unknown == 0 ? bytes : core.whole_buffer(*box.buffer, core.id()));
    const Value& value = core[value_];
    if (!follows_contents_ || adds_ ||
        (type_.is_vector() && !value.lanes && value.scalar.unknown != 0)) {
      if (type_.is_integer()) core.world().sources(*box.buffer) |= value.scalar.unknown;
      return;
    }
    const InputSet guess = core.guesses().empty() ? 0 : core.guesses().back();
    for (std::int64_t lane = 0; lane < type_.elements(); ++lane) {
      const std::optional<Address> address = address_of(core, box, lane);
      const InputSet unknown = value.lane(lane).unknown | guess;
      if (!address) continue;
      memory.store(*address, type_.bits / 8,
                   {static_cast<std::uint32_t>(value.lane(lane).bits), unknown == 0, unknown});
    }
  }

  ValueId base_;
  std::vector<ValueId> indices_;
  std::optional<ValueId> mask_;
  bool stores_;
  ValueId value_;
  const Type& type_;
  bool by_lane_;
  bool adds_;
  std::vector<std::int64_t> box_;
  std::vector<std::int64_t> steps_;
  bool follows_lanes_;
  bool follows_contents_;
};

void compile_access(Compiler& compiler, const Operation& operation) {
  compiler.emit(Access(compiler, operation));
  compiler.follows_itself();
}

/// An atomic on the SMEM of any subcore of the core. What it returns depends on who came first.
void compile_fetch_and_add(Compiler& compiler, const Operation& operation) {
  const ValueId base = compiler.data_ref(operation.operand("base"));
  const std::vector<ValueId> indices = operation.all("indices");
  if (indices.size() != compiler.type(base).shape.size())
    throw TextError(fmt::format("{} needs an index for each dimension", operation.name));
  compiler.emit(
      [base, indices, result = operation.result(), peer = PeerOperands(operation)](Core& core) {
        View word = core.view(base);
        for (std::size_t axis = 0; axis < indices.size(); ++axis)
          word.narrow(axis, core.index(indices[axis]), 1);
        if (word.outside) {
          core.remark(Remark::Level::error, kind::kOutOfBounds.name,
                      fmt::format("this reaches outside {}", word.buffer->name));
        }
        const CoreId owner = peer.resolve(core, base);
        const Footprint bytes = core.footprint(word, owner);
        core.world()
            .memory(bytes.space, owner)
            .forget(bytes.unknown == 0 ? bytes : core.whole_buffer(*word.buffer, owner));
        core.world().sources(*word.buffer) |= kTiming;
        core.emit_access({.atomicity = Transfer::Atomicity::atomic, .destination = bytes});
        core[result].set({.unknown = kTiming});
      });
  compiler.follow(
      [result = operation.result()](CoreTerms& terms) { terms.set(result, terms.fresh()); });
}

/// These take a register's sublanes one by one. Only a whole, unstrided register is a box.
void compile_register_access(Compiler& compiler, const Operation& operation) {
  const auto has_literal = [&](std::string_view word) {
    return std::ranges::count(operation.literals, word) > 0;
  };
  if (has_literal("sublane_stride") || has_literal("false") ||
      operation.integer_or("sublane_stride", 1) != 1 ||
      contains(operation.attribute("sublane_mask"), "false")) {
    compiler.give_up(fmt::format("{} of some sublanes only is not modelled", operation.name));
  } else {
    compile_access(compiler, operation);
  }
}

}  // namespace

Handlers access_handlers() {
  static constexpr Compiler::Handler kHandlers[] = {
      {"tpu.fetch_and_add_sync", compile_fetch_and_add},
      {"memref.load", compile_access},
      {"memref.store", compile_access},
      {"tpu.load", compile_register_access},
      {"tpu.store", compile_register_access},
      {"tpu.strided_load", compile_access},
      {"tpu.strided_store", compile_access},
      {"tpu.vector_load", compile_access},
      {"tpu.vector_load_idx", compile_access},
      {"tpu.vector_store", compile_access},
      {"tpu.vector_store_idx", compile_access},
      {"vector.load", compile_access},
      {"vector.maskedload", compile_access},
      {"vector.maskedstore", compile_access},
      {"vector.store", compile_access},
  };
  return kHandlers;
}

}  // namespace inflight::mosaic
