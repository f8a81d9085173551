#include "model/memory/torus.h"

#include <cmath>

namespace inflight::model {

Torus::Torus(std::uint32_t devices, std::uint32_t dimensions) : devices_(devices) {
  for (std::uint32_t left = devices; dimensions > 0; --dimensions) {
    std::uint32_t side = 1;
    while (left % side != 0 || std::pow(side, dimensions) < left) ++side;
    sides_.push_back(side);
    left /= side;
  }
  for (std::uint32_t device = 0; device < devices; ++device) devices_[place_of(device)] = device;
}

std::uint32_t Torus::place_of(std::uint32_t device) const {
  std::uint32_t place = 0;
  std::uint32_t stride = 1;
  for (const std::uint32_t side : sides_) {
    const std::uint32_t along = device % side;
    device /= side;
    place += stride * (device % 2 == 0 ? along : side - 1 - along);
    stride *= side;
  }
  return place;
}

Torus::Hop Torus::first_hop(std::uint32_t from, std::uint32_t to) const {
  const std::uint32_t place = place_of(from);
  const std::uint32_t goal = place_of(to);
  std::uint32_t axis = 0;
  std::uint32_t stride = 1;
  while (place / stride % sides_[axis] == goal / stride % sides_[axis]) stride *= sides_[axis++];

  const std::uint32_t side = sides_[axis];
  const std::uint32_t here = place / stride % side;
  const std::uint32_t ahead = (goal / stride % side + side - here) % side;
  // Half way round, neighbours go opposite ways, which loads both alike.
  const bool forwards = 2 * ahead == side ? here % 2 == 0 : 2 * ahead < side;
  const std::uint32_t next = (here + (forwards ? 1 : side - 1)) % side;
  return {(from * static_cast<std::uint32_t>(sides_.size()) + axis) * 2 + (forwards ? 0 : 1),
          devices_[place - here * stride + next * stride]};
}

std::uint32_t Torus::hops(std::uint32_t from, std::uint32_t to) const {
  std::uint32_t count = 0;
  for (; from != to; ++count) from = first_hop(from, to).device;
  return count;
}

}  // namespace inflight::model
