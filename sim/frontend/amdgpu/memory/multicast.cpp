#include "frontend/amdgpu/memory/copies.h"

#include <bit>

#include "text/numbers.h"

namespace inflight::amdgpu {

std::optional<Footprint> multicast_share(const Wave& wave, const Footprint& bytes,
                                         std::uint64_t mask) {
  mask &= simt::low_bits(static_cast<unsigned>(volume(wave.kernel().geometry().cluster)));
  const unsigned rank = wave.workgroup().rank_in_cluster;
  if (bytes.empty() || std::popcount(mask) < 2 || (mask >> rank & 1) == 0) return std::nullopt;

  // With fewer lines than workgroups some share one, for each must wait for memory.
  const Machine::Cache* const l2 = wave.target().machine.l2();
  const std::uint64_t line = l2 != nullptr ? l2->line : 1;
  const std::uint64_t size = round_up(divide_up(bytes.bytes(), std::popcount(mask)), line);
  const std::uint64_t begin =
      std::popcount(mask & simt::low_bits(rank)) % divide_up(bytes.bytes(), size) * size;
  ShapeTable& shapes = wave.kernel().footprints().shapes();
  if (bytes.unknown != 0) {
    return shapes.unlocated(bytes.space, std::min(size, bytes.bytes() - begin), bytes.unknown,
                            region_base(bytes.region));
  }
  std::vector<ByteRange> share;
  std::uint64_t passed = 0;
  for (const ByteRange& run : bytes.shape->runs) {
    const std::uint64_t first = std::max(begin, passed);
    const std::uint64_t last = std::min(begin + size, passed + run.size());
    const Address start = bytes.base + run.begin - passed;
    if (first < last) share.push_back({start + first, start + last});
    passed += run.size();
  }
  return shapes.footprint(bytes.space, share);
}

}  // namespace inflight::amdgpu
