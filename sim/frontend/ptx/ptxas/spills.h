#pragma once

#include <memory>

#include "frontend/ptx/exec/code.h"
#include "op/program.h"

namespace inflight::ptx {

/// What registers that do not fit cost. PTX does not show where ptxas spills them, so each trip of
/// a main loop stores them all and loads them again, through L2. Code with no such loop does so
/// once.
class Spills {
 public:
  static constexpr std::uint64_t kRegion = 1 << 14;

  /// `bytes` are a thread's. The loads go to `spare_register`.
  Spills(const Code& code, const Target& target, std::uint32_t bytes, std::uint16_t spare_register,
         ShapeTable& shapes);

  std::uint64_t bytes_for_each_warp() const { return bytes_.bytes(); }
  /// The warp's Ops with the spills among them.
  std::unique_ptr<Stream> add_to(std::unique_ptr<Stream> warp, WaveIndex index) const;

 private:
  class Spilling;

  const Target& target_;
  RegisterRange spare_;
  Footprint bytes_;
  std::vector<bool> spills_at_;  // by site
};

}  // namespace inflight::ptx
