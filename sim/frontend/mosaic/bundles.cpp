#include "frontend/mosaic/bundles.h"

#include <algorithm>
#include <numeric>

namespace inflight::mosaic {

void Bundles::add(const Site& site, Compute work) {
  work_[work.pipe] += work.cycles;
  const std::uint64_t busiest = std::ranges::max(work_);
  const std::uint64_t others = std::reduce(work_.begin(), work_.end()) - busiest;
  const std::uint64_t length =
      busiest + static_cast<std::uint64_t>(unhidden_ * static_cast<double>(others));
  const auto shown = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(length - std::min(length, length_), 1, work.cycles));
  length_ += shown;
  work.hidden_cycles = work.cycles - shown;
  work.cycles = shown;
  add_alone(site, work);
}

void Bundles::end_stretch(simt::OpQueue& queue) {
  for (const auto& [site, work] : held_back_) queue.add(site).action = work;
  held_back_.clear();
  std::ranges::fill(work_, 0);
  length_ = 0;
}

}  // namespace inflight::mosaic
