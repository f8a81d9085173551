#include "frontend/amdgpu/memory/addressing.h"

#include <fmt/core.h>

#include "frontend/amdgpu/kinds.h"
#include "text/numbers.h"

namespace inflight::amdgpu {
namespace {

/// `first_outside` is the lowest address beyond the allocation.
void drop_outside(Wave& wave, Address first_outside) {
  const Kernel& kernel = wave.kernel();
  // Masking idioms use addresses that no allocation could hold.
  const bool is_copy = wave.is_copying();
  if (first_outside >= wave.target().machine.spaces[wave.target().lds].size * (is_copy ? 2 : 1))
    return;
  if (kernel.lacks_lds_size()) {
    throw GiveUp{
        fmt::format("give --shared BYTES: line {} uses LDS whose size the "
                    "file does not give",
                    wave.site().line)};
  }
  if (is_copy) {
    return wave.launch().log.add(Remark::Level::error, kind::kLdsOutOfRange.name, wave.site().line,
                                 fmt::format("this copy runs past the workgroup's {} of LDS, with "
                                             "no mask; if the launch has more, give --shared",
                                             format_size(kernel.lds_bytes())));
  }
  wave.launch().log.add_once(
      Remark::Level::incomplete, kind::kLdsOutOfRange.name, wave.site().line,
      fmt::format("give a larger --shared: LDS {:#x} is beyond the workgroup's {}, so the access "
                  "is dropped and goes unchecked",
                  first_outside, format_size(kernel.lds_bytes())));
}

}  // namespace

void confine_to_lds(Wave& wave, simt::LaneAccess& access) {
  const std::uint64_t limit = wave.kernel().lds_bytes();
  if (access.active == 0) return;
  if (access.unknown != 0 && limit == 0) drop_outside(wave, 0);
  if (access.unknown != 0) return;
  // Addresses are below 2^33, so one that ends too late shows in the sign.
  std::uint64_t overruns = 0;
  const unsigned lanes = wave.registers.lanes();
  for (unsigned lane = 0; lane < lanes; ++lane)
    overruns |= limit - access.size - access.address[lane];
  if (overruns >> 63 == 0) return;

  Address first_outside = UINT64_MAX;
  simt::for_each_lane(access.active, [&](unsigned lane) {
    const Address address = access.address[lane];
    if (address + access.size <= limit) return;
    first_outside = std::min(first_outside, std::max(address, limit));
    access.limit(lane, static_cast<std::int64_t>(limit - address));
  });
  drop_outside(wave, first_outside);
}

void confine_to_lds(Wave& wave, Footprint& bytes) {
  const std::uint64_t limit = wave.kernel().lds_bytes();
  if (bytes.empty() || bytes.end() <= limit) return;
  const Address first_outside = std::max(bytes.base, limit);
  ShapeTable& shapes = wave.kernel().footprints().shapes();
  std::vector<ByteRange> inside;
  if (limit > 0) inside = shared_bytes(bytes, shapes.contiguous(bytes.space, 0, limit));
  bytes = shapes.footprint(bytes.space, inside);
  drop_outside(wave, first_outside);
}

}  // namespace inflight::amdgpu
