#pragma once

#include <cstdint>
#include <vector>

namespace inflight::model {

/// Where devices lie on a torus, and the way from one to another. Its sides are as equal as the
/// number of devices allows. Devices are numbered back and forth along the rows, so that each is
/// a neighbour of the next.
class Torus {
 public:
  struct Hop {
    std::uint32_t link = 0;    ///< Among all the links, each of which runs one way.
    std::uint32_t device = 0;  ///< The one that it leads to.
  };

  Torus(std::uint32_t devices, std::uint32_t dimensions);

  /// Along the first axis on which the two differ, the shorter way round. They must differ.
  Hop first_hop(std::uint32_t from, std::uint32_t to) const;
  std::uint32_t hops(std::uint32_t from, std::uint32_t to) const;

 private:
  /// Places are counted row by row, always in the same direction.
  std::uint32_t place_of(std::uint32_t device) const;

  std::vector<std::uint32_t> sides_;
  std::vector<std::uint32_t> devices_;  // by place
};

}  // namespace inflight::model
