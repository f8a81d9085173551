#include "frontend/mosaic/view.h"

#include <fmt/core.h>

#include <ranges>

#include "text/numbers.h"

namespace inflight::mosaic {
namespace {

using Axes = decltype(View::axes);

Axes dense_axes(const Sizes& shape, unsigned bits) {
  Axes axes(shape.size());
  std::int64_t stride = bits;
  for (std::size_t i = shape.size(); i-- > 0; stride *= shape[i]) {
    axes[i] = {shape[i], shape[i], stride};
  }
  return axes;
}

/// The axes that are longer than 1, innermost first, with those that continue each other merged.
Axes merged(const Axes& axes, std::int64_t View::Axis::* length) {
  Axes runs;
  for (const View::Axis& axis : std::views::reverse(axes)) {
    if (axis.*length == 1) continue;
    if (!runs.empty() && runs.back().size * runs.back().stride == axis.stride) {
      runs.back().size *= axis.*length;
    } else {
      runs.push_back({.size = axis.*length, .stride = axis.stride});
    }
  }
  return runs;
}

/// The last two dimensions are stored in whole tiles, and a ragged block may run into the padding.
std::int64_t padded_size(const View& view, std::size_t axis) {
  constexpr std::uint64_t kLargestTile[] = {1024, 32};
  const std::size_t from_last = view.axes.size() - 1 - axis;
  const auto size = static_cast<std::uint64_t>(view.axes[axis].size);
  const bool is_tiled = view.buffer->space && from_last < 2;
  return static_cast<std::int64_t>(is_tiled ? round_up(size, kLargestTile[from_last]) : size);
}

}  // namespace

View View::whole(const Buffer& buffer, const Type& type, std::uint64_t copy) {
  return {.buffer = &buffer,
          .offset = static_cast<std::int64_t>(copy * type.bytes() * 8),
          .bits = type.bits,
          .axes = dense_axes({type.shape.begin(), type.shape.end()}, type.bits)};
}

std::int64_t View::elements() const {
  std::int64_t product = 1;
  for (const Axis& axis : axes) product *= axis.size;
  return product;
}

bool View::is_contiguous() const {
  const Axes runs = merged(axes, &Axis::valid);
  return runs.empty() || (runs.size() == 1 && runs.front().stride == bits);
}

void View::narrow(std::size_t axis, const Scalar& start, std::int64_t size, std::int64_t step) {
  const std::int64_t limit = padded_size(*this, axis);
  Axis& along = axes[axis];
  std::int64_t valid = std::min(size, along.valid);
  if (start.unknown != 0) {
    unknown |= start.unknown;
  } else if (start.bits < 0 || start.bits >= along.valid) {
    overruns = overruns || size > 0;
    valid = 0;
  } else {
    overruns = overruns || size - 1 > (limit - 1 - start.bits) / step;
    valid = std::min(size, (along.valid - 1 - start.bits) / step + 1);
    offset += start.bits * along.stride;
  }
  outside = outside || valid == 0;
  along = {size, valid, valid > 1 ? along.stride * std::min(step, along.valid) : along.stride};
}

void View::squeeze(const std::vector<std::int64_t>& shape) {
  for (std::size_t i = 0; i < axes.size() && axes.size() > shape.size();) {
    if (axes[i].size != 1 || (i < shape.size() && shape[i] == 1)) {
      ++i;
    } else {
      axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

void View::reshape(const Sizes& shape) {
  Axes runs = merged(axes, &Axis::size);
  auto run = runs.begin();
  axes = dense_axes(shape, bits);
  for (Axis& axis : std::views::reverse(axes)) {
    if (axis.size <= 1) continue;
    if (run == runs.end() || run->size % axis.size != 0) {
      unknown |= kIrregularView;
      return;
    }
    axis.stride = run->stride;
    run->stride *= axis.size;
    run->size /= axis.size;
    if (run->size == 1) ++run;
  }
}

void View::reinterpret(const Sizes& shape, unsigned element_bits) {
  // A bitcast packs along the last two axes, so the others keep their strides.
  Axes dense = dense_axes(shape, element_bits);
  if (shape.size() == axes.size() && axes.size() > 2 && !is_contiguous()) {
    std::copy(axes.begin(), axes.end() - 2, dense.begin());
    axes.erase(axes.begin(), axes.end() - 2);
  }
  if (!is_contiguous()) unknown |= kIrregularView;
  axes = dense;
  bits = element_bits;
}

void View::append_ranges(std::vector<ByteRange>& ranges) const {
  if (outside) return;
  Axes runs = merged(axes, &Axis::valid);
  std::int64_t length = bits;
  if (!runs.empty() && runs.front().stride == bits) {
    length *= runs.front().size;
    runs.erase(runs.begin());
  }
  std::int64_t count = 1;
  for (const Axis& run : runs) count *= run.size;
  if (ranges.size() + static_cast<std::size_t>(count) > ShapeTable::kMaxRuns) {
    throw GiveUp{fmt::format("an access to {} has more than the limit of {} separate runs of bytes",
                             buffer->name, with_commas(ShapeTable::kMaxRuns))};
  }
  for (std::int64_t i = 0; i < count; ++i) {
    std::int64_t begin = offset;
    std::int64_t rest = i;
    for (const Axis& run : runs)
      begin += std::exchange(rest, rest / run.size) % run.size * run.stride;
    ranges.push_back(
        {static_cast<Address>(begin / 8), static_cast<Address>(begin + length + 7) / 8});
  }
}

Footprint Footprints::of(const View& view, Address buffer_address) {
  const SpaceId space = view.buffer->space.value_or(SpaceId::global);
  if (view.outside || view.elements() == 0) return {.space = space};
  if (view.unknown != 0)
    return shapes_.unlocated(space, view.bytes(), view.unknown, buffer_address);

  const Address base = buffer_address + static_cast<Address>(view.offset / 8);
  if (view.is_contiguous()) {
    std::int64_t length = view.bits;
    for (const View::Axis& axis : view.axes) length *= axis.valid;
    return shapes_.contiguous(space, base, static_cast<Address>(view.offset % 8 + length + 7) / 8);
  }
  std::vector<std::int64_t> key = {view.offset % 8, view.bits};
  for (const View::Axis& axis : view.axes) key.insert(key.end(), {axis.valid, axis.stride});
  const Shape*& shape = strided_[key];
  if (shape == nullptr) {
    std::vector<ByteRange> ranges;
    view.append_ranges(ranges);
    shape = shapes_.footprint(space, ranges).shape;
  }
  return {.shape = shape, .base = base, .space = space};
}

}  // namespace inflight::mosaic
