#pragma once

#include "config/machine.h"
#include "frontend/simt/op_queue.h"
#include "op/op.h"

namespace inflight::mosaic {

/// A TensorCore's compiler cuts each operation into vector registers and packs the pieces of
/// several into bundles, so in a stretch of straight code the pipes run side by side. The stretch
/// takes what its busiest pipe does, and a share of the rest, which waits for its operands.
class Bundles {
 public:
  explicit Bundles(const Machine& machine)
      : unhidden_(machine.unit.unhidden_work), work_(machine.pipes.size()) {}

  void add(const Site& site, Compute work);
  /// For work that nothing can hide.
  void add_alone(const Site& site, const Compute& work) { held_back_.emplace_back(&site, work); }
  /// Nothing moves across a branch, a DMA or a semaphore. The work comes only now, so that the
  /// stretch's loads and stores run beside it. Each piece holds the core for as long as it made the
  /// stretch longer.
  void end_stretch(simt::OpQueue& queue);

 private:
  double unhidden_;
  IdVector<PipeId, std::uint64_t> work_;
  std::uint64_t length_ = 0;
  std::vector<std::pair<const Site*, Compute>> held_back_;
};

}  // namespace inflight::mosaic
