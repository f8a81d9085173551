#include "frontend/mosaic/layout.h"

#include <fmt/core.h>

#include "config/occupancy.h"
#include "text/error.h"
#include "text/numbers.h"

namespace inflight::mosaic {
namespace {

constexpr std::uint64_t kMaxSemaphores = 1 << 16;
constexpr std::uint64_t kMaxBuffers = 1 << 14;
constexpr std::uint64_t kAlignment = 32;

}  // namespace

Layout::Layout(const Chip& chip)
    : chip_(chip), top_(chip.machine.spaces.size()), peak_(chip.machine.spaces.size()) {}

const Buffer& Layout::allocate(std::string name, const Type& type, std::uint64_t copies) {
  if (!type.is_memref() || type.is_dynamic()) {
    throw TextError(fmt::format("{} must be a memref of static shape", name));
  }
  if (buffers_.size() == kMaxBuffers) {
    throw TextError(fmt::format("more than the limit of {} buffers", with_commas(kMaxBuffers)));
  }
  Buffer buffer{.id = static_cast<std::uint32_t>(buffers_.size()),
                .name = std::move(name),
                .shared_by_subcores = type.space == "vmem_shared",
                .counts_bytes = !type.is_regular_semaphore(),
                .bytes = type.bytes() * copies};
  if (type.is_semaphore()) {
    buffer.base = std::exchange(semaphores_, semaphores_ + buffer.bytes);
    if (semaphores_ > kMaxSemaphores) {
      throw TextError(
          fmt::format("more than the limit of {} semaphores", with_commas(kMaxSemaphores)));
    }
    return buffers_.emplace_back(std::move(buffer));
  }
  buffer.space = chip_.space(type.space);
  if (!buffer.is_global()) place_on_chip(buffer, chip_.padded_bytes(type) * copies);
  if (buffer.bytes >= region_base(1)) {
    throw TextError(
        fmt::format("{} is larger than the limit of {}", buffer.name, format_size(region_base(1))));
  }
  return buffers_.emplace_back(std::move(buffer));
}

void Layout::place_on_chip(Buffer& buffer, std::uint64_t padded_bytes) {
  const SpaceId id = buffer.space.value_or(SpaceId::global);
  const Machine::Space& space = chip_.machine.spaces[id];
  const std::uint64_t room = space.size / (buffer.shared_by_subcores ? 1 : chip_.subcores);
  buffer.base = round_up(top_[id], kAlignment);
  top_[id] = buffer.base + padded_bytes;
  peak_[id] = std::max(peak_[id], top_[id]);
  if (top_[id] <= room) return;
  fail_to_fit(
      chip_.machine,
      fmt::format("with {}{} the kernel needs {} of {}, and a core has {}", buffer.name,
                  padded_bytes > buffer.bytes
                      ? fmt::format(", which whole tiles pad to {},", format_size(padded_bytes))
                      : "",
                  format_size(top_[id]), space.name, format_size(room)));
}

Address Layout::address(const Buffer& buffer, const CoreId& owner) const {
  if (!buffer.space) return buffer.base + owner.subcore * semaphores_;
  if (buffer.is_global()) return region_base(1 + owner.device * buffers_.size() + buffer.id);
  if (buffer.shared_by_subcores) return buffer.base;
  return buffer.base + owner.subcore * round_up(peak_[*buffer.space], kAlignment);
}

std::string Layout::region_name(std::uint64_t region) const {
  const std::string& name = buffers_[(region - 1) % buffers_.size()].name;
  const std::uint64_t device = (region - 1) / buffers_.size();
  return device == 0 ? name : fmt::format("device {}'s {}", device, name);
}

std::optional<NamedBytes> Layout::buffer_holding(SpaceId space, ByteRange bytes) const {
  std::optional<NamedBytes> found;
  for (const Buffer& buffer : buffers_) {
    if (buffer.space != space) continue;
    for (std::uint32_t subcore = 0; subcore < (buffer.shared_by_subcores ? 1 : chip_.subcores);
         ++subcore) {
      const Address base = address(buffer, {.subcore = subcore});
      if (bytes.begin < base || bytes.end > base + buffer.bytes) continue;
      if (found) return std::nullopt;
      found = {buffer.name, {bytes.begin - base, bytes.end - base}};
    }
  }
  return found;
}

std::string Layout::semaphore_name(std::uint64_t number) const {
  number %= semaphores_;
  const Buffer& buffer = *std::ranges::find_if(
      buffers_, [&](const Buffer& each) { return !each.space && number - each.base < each.bytes; });
  return buffer.bytes == 1 ? buffer.name : fmt::format("{}[{}]", buffer.name, number - buffer.base);
}

}  // namespace inflight::mosaic
