#include "frontend/ptx/async/matrix_tiles.h"

#include "text/error.h"

namespace inflight::ptx {
namespace {

constexpr Address kChunk = 16;

struct Descriptor {
  explicit Descriptor(std::uint64_t bits)
      : start((bits & 0x3fff) * kChunk),
        leading((bits >> 16 & 0x3fff) * kChunk),
        stride((bits >> 32 & 0x3fff) * kChunk),
        first_row(bits >> 49 & 7),
        leading_is_address((bits >> 52 & 1) != 0) {
    constexpr Address kWidths[] = {kChunk, 128, 64, 32};
    if ((bits >> 61 & 1) != 0) throw TextError("a swizzle with 32-byte atoms is not replayed");
    width = kWidths[bits >> 62];
  }

  Address start;
  Address leading;
  Address stride;
  Address first_row;  // of 128 bytes, at which the swizzle's pattern starts
  bool leading_is_address;
  Address width = 0;  // of a swizzled row; one chunk if there is no swizzle
};

/// Rows come in groups of eight. A swizzle then permutes the chunks of each row.
void add_chunks(const Tile& tile, std::vector<ByteRange>& chunks) {
  if (tile.rows == 0) return;
  const Descriptor d(tile.descriptor);
  const Address per_row = d.width / kChunk;
  const bool swaps_strides = tile.is_transposed && per_row == 1;
  const Address group_stride = swaps_strides ? d.leading : d.stride;
  const Address leading = d.leading_is_address ? d.leading - d.start : d.leading;
  const Address column_stride = swaps_strides ? d.stride : leading;
  const Address rows = tile.is_transposed ? tile.row_bytes / tile.element_bytes : tile.rows;
  const Address bytes =
      tile.is_transposed ? Address{tile.rows} * tile.element_bytes : tile.row_bytes;
  for (Address row = 0; row < rows; ++row) {
    for (Address column = 0; column * kChunk < bytes; ++column) {
      Address at = d.start + row % 8 * d.width + row / 8 * group_stride +
                   column % per_row * kChunk + column / per_row * column_stride;
      at ^= (((at >> 7) - d.first_row) & (per_row - 1)) * kChunk;
      chunks.push_back({at, at + kChunk});
    }
  }
}

}  // namespace

const Footprint& MatrixTiles::of(const Tile& first, const Tile& second) {
  if (const auto found = known_.find({first, second}); found != known_.end()) return found->second;
  std::vector<ByteRange> chunks;
  add_chunks(first, chunks);
  add_chunks(second, chunks);
  return known_[{first, second}] = shapes_.footprint(shared_, chunks);
}

}  // namespace inflight::ptx
