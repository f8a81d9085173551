#pragma once

#include <deque>
#include <string>

#include "frontend/mosaic/chip.h"
#include "op/program.h"

namespace inflight::mosaic {

/// A memref's storage. Every device has its own, and on the chip so has every core.
struct Buffer {
  std::uint32_t id = 0;  ///< Dense, from 0.
  std::string name;
  std::optional<SpaceId> space;  ///< None for semaphores.
  bool shared_by_subcores = false;
  bool counts_bytes = false;  ///< DMA semaphores, not regular ones.
  Address base = 0;           ///< In its scratchpad, or the number of its first semaphore.
  std::uint64_t bytes = 0;

  bool is_global() const { return space == SpaceId::global; }
};

/// Gives buffers their addresses. On-chip ones are stacked, so those of a scope that has ended
/// make room for the next.
class Layout {
 public:
  using Mark = IdVector<SpaceId, std::uint64_t>;

  explicit Layout(const Chip& chip);

  /// Room for `copies` values of a memref type. Throws TextError if there is none.
  const Buffer& allocate(std::string name, const Type& type, std::uint64_t copies = 1);
  const Mark& mark() const { return top_; }
  void release(const Mark& mark) { top_ = mark; }

  const std::deque<Buffer>& buffers() const { return buffers_; }
  /// The most that one core ever has of each scratchpad.
  const Mark& peak() const { return peak_; }

  /// Where a core's copy of a buffer starts, or the number of its first semaphore.
  Address address(const Buffer& buffer, const CoreId& owner) const;
  std::string region_name(std::uint64_t region) const;
  /// Nothing unless just one does: the buffers of different scopes share addresses.
  std::optional<NamedBytes> buffer_holding(SpaceId space, ByteRange bytes) const;
  std::string semaphore_name(std::uint64_t number) const;

 private:
  void place_on_chip(Buffer& buffer, std::uint64_t padded_bytes);

  const Chip& chip_;
  std::deque<Buffer> buffers_;
  Mark top_;
  Mark peak_;
  std::uint64_t semaphores_ = 0;
};

}  // namespace inflight::mosaic
