#include "frontend/mosaic/core.h"

#include <fmt/core.h>

#include "frontend/mosaic/lasting_semaphores.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

/// The one register there is. Loads and stores write it, so that others can wait for them.
constexpr RegisterRange kAccessesDone{0, 1};

}  // namespace

Core::Core(const CompiledKernel& compiled, World& world, const CoreId& id)
    : compiled_(compiled),
      world_(world),
      id_(id),
      values_(compiled.kernel.module->values.size()),
      pipeline_(*this),
      bundles_(compiled.chip.machine),
      chosen_(compiled.branches, compiled.wave(id)) {
  if (compiled.is_sequencer(id.subcore)) jump(compiled.sequencer_entry);
  if (compiled.search != nullptr) terms_ = std::make_unique<CoreTerms>(*this, compiled.wave(id));
}

const Op& Core::next() {
  if (const Op* const op = queue_.take()) return *op;
  try {
    while (queue_.empty()) step();
    if (terms_) queue_.for_each([&](Op& op) { terms_->follow(op); });
  } catch (GiveUp& give_up) {
    emit(std::move(give_up));
  }
  return *queue_.take();
}

void Core::step() {
  const Instruction& instruction = compiled_.code[next_++];
  site_ = instruction.site;
  if (terms_) terms_->step(site_->line);
  instruction.run(*this);
}

void Core::loop_back(Label label) {
  emit(compiled_.chip.branch);
  jump(label);
}

void Core::call(Label label) {
  constexpr std::uint64_t kMaxSteps = 100'000;
  const std::size_t resume = next_;
  const Site* caller = site_;
  jump(label);
  in_call_ = true;
  for (std::uint64_t steps = 0; in_call_; ++steps) {
    if (steps == kMaxSteps) {
      throw GiveUp{fmt::format("an index map is still running after {} steps", with_commas(steps))};
    }
    step();
  }
  next_ = resume;
  site_ = caller;
}

std::int64_t Core::known(ValueId value, std::string_view what) {
  const Scalar& scalar = index(value);
  if (scalar.unknown == 0) return scalar.bits;
  throw GiveUp{fmt::format("{}: {} at line {} depends on it", compiled_.remedy(scalar.unknown),
                           what, site_->line),
               scalar.unknown};
}

const View& Core::view(ValueId value) {
  const View& view = values_[value].view;
  const Type& type = compiled_.type(value);
  if (view.buffer != nullptr && view.axes.size() == type.shape.size() &&
      view.buffer->space.has_value() != type.is_semaphore()) {
    return view;
  }
  throw GiveUp{
      fmt::format("what {} refers to is not known", compiled_.kernel.module->values[value].name)};
}

void Core::assign(const std::vector<ValueId>& targets, const std::vector<ValueId>& sources) {
  in_transit_.clear();
  for (const ValueId source : sources) in_transit_.push_back(values_[source]);
  for (std::size_t i = 0; i < targets.size(); ++i) values_[targets[i]] = std::move(in_transit_[i]);
}

Op& Core::emit(Op::Action action, const Site* site) {
  const auto* const transfer = std::get_if<Transfer>(&action);
  if (transfer == nullptr || transfer->operation != compiled_.chip.access)
    bundles_.end_stretch(queue_);
  Op& op = queue_.add(site != nullptr ? site : site_);
  if (std::holds_alternative<AwaitValue>(action)) world_.coverage.reach_wait(op.site->id);
  op.action = std::move(action);
  if (!compiled_.launch.lasting_semaphores.empty()) count_signals(*this, op);
  return op;
}

void Core::emit_work(const Compute& work) {
  if (work.holds_wave) return bundles_.add(*site_, work);
  queue_.add(site_).action = work;
}

void Core::emit_access(Transfer transfer) {
  transfer.operation = compiled_.chip.access;
  emit(std::move(transfer)).writes = {&kAccessesDone, 1};
}

void Core::emit_after_accesses(Op::Action action, const Site* site) {
  emit(std::move(action), site).reads = {&kAccessesDone, 1};
}

void Core::emit_continuation(Op::Action action) { emit(std::move(action)).continues = true; }

void Core::remark(Remark::Level level, std::string_view kind, std::string_view message) {
  world_.log.add(level, kind, site_->line, message);
}

Footprint Core::footprint(const View& view, const CoreId& owner) const {
  Footprint bytes = compiled_.footprints.of(view, compiled_.layout.address(*view.buffer, owner));
  const bool is_foreign =
      owner.device != id_.device || (owner.core != id_.core && !view.buffer->is_global());
  if (is_foreign) bytes.peer = compiled_.workgroup(owner);
  return bytes;
}

Footprint Core::footprint(const Buffer& buffer, std::vector<ByteRange>& ranges) const {
  Footprint bytes =
      compiled_.footprints.shapes().footprint(buffer.space.value_or(SpaceId::global), ranges);
  bytes.base += compiled_.layout.address(buffer, id_);
  return bytes;
}

Footprint Core::whole_buffer(const Buffer& buffer, const CoreId& owner) const {
  return compiled_.footprints.shapes().contiguous(buffer.space.value_or(SpaceId::global),
                                                  compiled_.layout.address(buffer, owner),
                                                  buffer.bytes);
}

SyncVariable Core::semaphore(const View& view, const CoreId& owner) const {
  if (view.unknown != 0) {
    throw GiveUp{fmt::format("{}: the choice of semaphore at line {} depends on it",
                             compiled_.remedy(view.unknown), site_->line),
                 view.unknown};
  }
  if (view.outside) {
    world_.log.add(Remark::Level::error, kind::kOutOfBounds.name, site_->line,
                   fmt::format("{} indexes past the {} of {}", site_->mnemonic,
                               counted(view.buffer->bytes, "element"), view.buffer->name));
    throw GiveUp{"the replay ends at a semaphore that does not exist"};
  }
  return {.kind = SyncVariable::Kind::semaphore,
          .owner = compiled_.workgroup(owner),
          .index = compiled_.layout.address(*view.buffer, owner) +
                   static_cast<Address>(view.offset / 8)};
}

PeerOperands::PeerOperands(const Operation& operation)
    : device_(operation.find("device_id")),
      core_(operation.find("core_id")),
      subcore_(operation.find("subcore_id")) {}

CoreId PeerOperands::resolve(Core& core, ValueId target) const {
  const auto pick = [&](const std::optional<ValueId>& value, std::uint32_t own, std::uint32_t count,
                        std::string_view noun) {
    const std::int64_t number = value ? core.known(*value, "the peer") : own;
    if (number >= 0 && number < count) return static_cast<std::uint32_t>(number);
    throw GiveUp{fmt::format("{}this names {} {}, and the launch has {}",
                             noun == "device" ? "give --devices N, the size of the mesh: " : "",
                             noun, number, counted(count, noun))};
  };
  const Launch& launch = core.compiled().launch;
  const bool is_for_sequencer = core.compiled().kernel.sequencer != nullptr &&
                                core.compiled().type(target).core == "sc_scalar_subcore";
  return {pick(device_, core.id().device, launch.devices, "device"),
          pick(core_, core.id().core, launch.workgroups, "core"),
          is_for_sequencer ? core.compiled().subcores()
                           : pick(subcore_, core.id().subcore, launch.waves, "subcore")};
}

std::optional<std::uint64_t> Core::state_digest() {
  std::uint64_t digest = next_;
  for (const Value& value : values_) {
    for (const Scalar& lane : value.lanes ? std::span(*value.lanes) : std::span(&value.scalar, 1))
      digest = explore::mix(digest, static_cast<std::uint64_t>(lane.bits));
  }
  return digest;
}

}  // namespace inflight::mosaic
