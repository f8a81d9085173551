#include "frontend/mosaic/pipeline.h"

#include <fmt/core.h>

#include "frontend/mosaic/core.h"
#include "frontend/mosaic/lasting_semaphores.h"

namespace inflight::mosaic {

Pipeline::Pipeline(Core& core) : core_(core), compiled_(core.compiled()), sizes_(compiled_.bounds) {
  first_.resize(sizes_.size());
  for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
    if (axis == compiled_.split_axis) {
      const std::int64_t cores = compiled_.launch.workgroups;
      first_[axis] = sizes_[axis] * core.id().core / cores;
      sizes_[axis] = sizes_[axis] * (core.id().core + 1) / cores - first_[axis];
    } else if (compiled_.kernel.grid[axis].kind == GridAxis::Kind::subcores) {
      first_[axis] = core.id().subcore;
      sizes_[axis] = 1;
    }
    points_ *= sizes_[axis];
  }
  for (const Window& window : compiled_.windows) flows_.push_back({&window});
}

std::span<const std::int32_t> Pipeline::data_of(const Window& window) const {
  return compiled_.data_on(window.index, core_.id().device);
}

void Pipeline::enter_as_sequencer() {
  const std::span<const ValueId> arguments = compiled_.kernel.sequencer->region(0).arguments;
  const std::span<const ValueId> parameters = arguments.last(compiled_.homes.size());
  if (arguments.size() > parameters.size()) core_[arguments.front()].set({core_.id().core});
  for (std::size_t i = 0; i < parameters.size(); ++i)
    core_[parameters[i]].view = View::whole(*compiled_.homes[i], compiled_.type(parameters[i]));
  start_inherited_dmas(core_);
  if (compiled_.launch.devices > 1 && !compiled_.kernel.uses_barrier_semaphore)
    meet_other_devices();
}

void Pipeline::enter() {
  bind_parameters();
  start_inherited_dmas(core_);
  if (compiled_.launch.devices > 1 && !compiled_.chip.sparse) {
    // Until now the memory was another kernel's, so a peer's DMA must be ordered after this.
    // As an atomic, it gives the bytes no value.
    const SpaceId vmem = compiled_.chip.space("vmem");
    core_.emit_continuation(Transfer{.operation = compiled_.chip.access,
                                     .extends = true,
                                     .atomicity = Transfer::Atomicity::atomic,
                                     .destination = compiled_.footprints.shapes().contiguous(
                                         vmem, 0, compiled_.layout.peak()[vmem])});
  }
  // Index maps read the prefetched scalars, so whole inputs come first.
  for (Flow& flow : flows_) {
    if (!flow.window->index_map && !flow.window->is_output) fetch_ahead(flow);
  }
  for (Flow& flow : flows_) wait_until(flow, 0);
  if (compiled_.launch.devices > 1 && !compiled_.kernel.uses_barrier_semaphore)
    meet_other_devices();
}

void Pipeline::bind_parameters() {
  for (std::size_t i = 0; i < compiled_.homes.size(); ++i) {
    const ValueId value = compiled_.kernel.parameters[i].value;
    const View& view = core_[value].view = View::whole(*compiled_.homes[i], compiled_.type(value));
    if (view.buffer->space && !view.buffer->is_global())
      core_.world().fill(view, core_.id(), compiled_.data_on(i, core_.id().device));
  }
  for (const Window& window : compiled_.windows) {
    core_[window.parameter->value].view = slot(window, 0);
    // An input that the body changes in place looks like an output.
    if (window.is_output && !data_of(window).empty()) supply_data(window, slot(window, 0), {});
  }
}

/// The barrier that the compiler adds. Its form is not published; here device 0 collects the
/// arrivals and releases the others.
void Pipeline::meet_other_devices() {
  const auto on_device = [&](std::uint32_t device) {
    return core_.semaphore({.buffer = compiled_.barrier_semaphore},
                           {device, core_.id().core, core_.id().subcore});
  };
  const std::uint32_t own = core_.id().device;
  const std::uint32_t devices = compiled_.launch.devices;
  if (own != 0) core_.emit(Signal{.variable = on_device(0)});
  core_.emit(
      AwaitValue{.variable = on_device(own), .least = own == 0 ? devices - 1 : 1, .takes = true});
  for (std::uint32_t other = 1; own == 0 && other < devices; ++other) {
    core_.emit(Signal{.variable = on_device(other)});
  }
}

bool Pipeline::begin_point() {
  if (point_ == points_) return false;
  for (Flow& flow : flows_) {
    if (!flow.window->is_output) fetch_ahead(flow);
  }
  for (Flow& flow : flows_) {
    const bool is_output = flow.window->is_output;
    if (!is_output) wait_until(flow, point_);
    if (is_output && std::exchange(flow.has_new_block, false)) begin_output_block(flow);
    core_[flow.window->parameter->value].view =
        slot(*flow.window, is_output ? flow.started : flow.finished - 1);
  }
  set_program_ids(compiled_.kernel.function->region(0).arguments, point_);
  return true;
}

void Pipeline::end_point() {
  for (Flow& flow : flows_) {
    if (flow.window->is_output) write_back(flow);
  }
  for (Flow& flow : flows_) {
    if (!flow.window->is_output) continue;
    wait_until(flow, point_);
  }
  ++point_;
}

void Pipeline::leave() {
  for (Flow& flow : flows_) wait_until(flow, INT64_MAX);
}

void Pipeline::set_program_ids(const std::vector<ValueId>& arguments, std::int64_t point) {
  for (std::size_t axis = sizes_.size(); axis-- > 0; point /= sizes_[axis]) {
    core_[arguments[axis]].set({first_[axis] + point % sizes_[axis]});
  }
}

bool Pipeline::map_next(Flow& flow) {
  const Window& window = *flow.window;
  const std::int64_t point = flow.mapped++;
  if (!window.index_map) return point == 0;

  const std::vector<ValueId>& arguments = window.parameter->index_map->region(0).arguments;
  set_program_ids(arguments, point);
  for (std::size_t i = sizes_.size(); i < arguments.size(); ++i) {
    core_[arguments[i]] = core_[compiled_.kernel.parameters[i - sizes_.size()].value];
  }
  core_.call(*window.index_map);
  Block block;
  for (const ValueId index : window.block_index) {
    block.index.push_back(core_.index(index).bits);
    block.unknown |= core_[index].scalar.unknown;
  }
  if (block.unknown != 0) {
    core_.world().log.add(Remark::Level::assumption, "unknown-block", window.start_site->line,
                          fmt::format("the block of {} is taken to change at every grid point ({})",
                                      window.home->name, compiled_.remedy(block.unknown)));
  }
  const Block previous = std::exchange(flow.block, block);
  return point == 0 || !block.follows(previous);
}

void Pipeline::fetch_ahead(Flow& flow) {
  while (flow.mapped < std::min(points_, point_ + flow.window->slots)) {
    if (map_next(flow)) start_copy(flow, flow.block, flow.mapped - 1);
  }
}

void Pipeline::write_back(Flow& flow) {
  const Window& window = *flow.window;
  // A DMA that outlives the kernel can only be to an output that stays on the core.
  if (!window.index_map && !compiled_.launch.lasting_semaphores.empty()) return;
  if (flow.mapped == 0) map_next(flow);
  Block block = flow.block;
  if (flow.mapped < points_ && !map_next(flow)) return;
  if (window.one_block && compiled_.launch.workgroups > 1) {
    // JAX's own kernels use such outputs as scratch space, so the race is not held against them.
    core_.world().log.add(Remark::Level::warning, kind::kSharedOutput.name, window.start_site->line,
                          fmt::format("every core writes back the whole of {}, and any may win; "
                                      "that is harmless only if they agree or it is discarded",
                                      window.home->name));
    block.index.resize(std::max<std::size_t>(block.index.size(), 1));
    block.index.front() += core_.id().core;
  }
  if (block.unknown == 0 && !flow.written.insert(block.index).second &&
      !window.parameter->may_revisit) {
    core_.world().log.add(
        Remark::Level::error, kind::kOutputRevisited.name, window.start_site->line,
        fmt::format("the grid comes back to a block of {} that has been written back, and outputs "
                    "are not fetched again; make the axis that it sums over the last",
                    window.home->name));
  }
  start_copy(flow, block, point_ + window.slots - 1);
  flow.has_new_block = true;
}

void Pipeline::start_copy(Flow& flow, const Block& block, std::int64_t due) {
  const Window& window = *flow.window;
  const View staged = slot(window, flow.started);

  Transfer copy{.operation = window.is_output ? compiled_.chip.copy_out : compiled_.chip.copy_in,
                .source = home_bytes(window, block),
                .destination = core_.footprint(staged, core_.id()),
                .done = semaphore(window, flow.started)};
  if (window.is_output) {
    std::swap(copy.source, copy.destination);
  } else {
    core_.world().memory(copy.destination.space, core_.id()).forget(copy.destination);
    if (!data_of(window).empty() && block.unknown == 0) supply_data(window, staged, block);
  }
  core_.emit_after_accesses(std::move(copy), window.start_site);
  flow.due.push_back(due);
  ++flow.started;
}

Footprint Pipeline::home_bytes(const Window& window, const Block& block) const {
  const Type& type = compiled_.type(window.parameter->value);
  const auto& padding = window.parameter->element_padding;
  std::vector<state::UnshapedArray::Span> box;
  for (std::size_t axis = type.shape.size(); axis-- > 0;) {
    const std::int64_t index = axis < block.index.size() ? block.index[axis] : 0;
    const std::int64_t before = padding && axis < padding->size() ? (*padding)[axis] : 0;
    box.push_back({padding ? index - before : index * type.shape[axis], type.shape[axis]});
  }
  View home = View::whole(*window.home, window.whole != nullptr ? *window.whole : type);
  home.unknown = block.unknown;
  if (block.unknown == 0 && window.whole == nullptr) {
    std::vector<ByteRange> runs = core_.world().array(*window.home).bytes_of(box, type.bits);
    if (runs.empty() || runs.back().end <= region_base(1))
      return core_.footprint(*window.home, runs);
    home.unknown = kNotModelled;
  }
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const auto [first, size] = box[box.size() - 1 - axis];
    const std::int64_t cut = std::clamp<std::int64_t>(-first, 0, size);
    home.narrow(axis, {first + cut, home.unknown}, size - cut);
  }
  return core_.footprint(home, core_.id());
}

/// A slot holds whatever an earlier block left there, which is no value of this one.
void Pipeline::begin_output_block(Flow& flow) {
  flow.stored.clear();
  // With RevisitMode.ANY, a block that has been written back is fetched again.
  flow.starts_filled = !data_of(*flow.window).empty() ||
                       (flow.window->parameter->may_revisit &&
                        (flow.block.unknown != 0 || flow.written.contains(flow.block.index)));
  if (CoreTerms* const terms = core_.terms())
    terms->begin_output(core_.footprint(slot(*flow.window, flow.started), core_.id()),
                        flow.starts_filled);
}

void Pipeline::note_access(const Buffer& buffer, const Footprint& bytes, bool stores) {
  for (Flow& flow : flows_) {
    const Window& window = *flow.window;
    if (window.staging != &buffer || !window.is_output || bytes.empty() || bytes.unknown != 0)
      continue;
    for (const ByteRange& run : bytes.shape->runs) {
      const auto range =
          boost::icl::interval<Address>::right_open(bytes.base + run.begin, bytes.base + run.end);
      if (stores) {
        flow.stored.add(range);
      } else if (!flow.starts_filled && !boost::icl::contains(flow.stored, range)) {
        core_.world().has_guessed = true;
      }
    }
  }
}

/// Data that fits one block is every block's. Longer data is the blocks in order, which says
/// enough only if they lie along one axis.
void Pipeline::supply_data(const Window& window, const View& slot, const Block& block) {
  std::span<const std::int32_t> words = data_of(window);
  const std::size_t size = (slot.bytes() + 3) / 4;
  if (words.size() > size) {
    std::uint64_t number = 0;
    for (const std::int64_t index : block.index) {
      if (index != 0 && number != 0) return;
      number += static_cast<std::uint64_t>(index);
    }
    if (size == 0 || number > words.size() / size) return;
    words = words.subspan(number * size);
  }
  core_.world().fill(slot, core_.id(), words.first(std::min(size, words.size())));
}

void Pipeline::wait_until(Flow& flow, std::int64_t point) {
  const Window& window = *flow.window;
  const auto bytes = static_cast<std::int64_t>(compiled_.type(window.parameter->value).bytes());
  for (; !flow.due.empty() && flow.due.front() <= point; flow.due.pop_front()) {
    core_.emit(
        AwaitValue{.variable = semaphore(window, flow.finished++), .least = bytes, .takes = true},
        window.wait_site);
  }
}

View Pipeline::slot(const Window& window, std::uint64_t copy) const {
  return View::whole(*window.staging, compiled_.type(window.parameter->value), copy % window.slots);
}

SyncVariable Pipeline::semaphore(const Window& window, std::uint64_t copy) const {
  const auto offset = static_cast<std::int64_t>(copy % window.slots * 8);
  return core_.semaphore({.buffer = window.semaphores, .offset = offset}, core_.id());
}

}  // namespace inflight::mosaic
