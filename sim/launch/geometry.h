#pragma once

#include <optional>

#include "op/input.h"

namespace inflight::launch {

/// The sizes of a launch. The workgroups of a cluster have consecutive numbers.
struct Geometry {
  Dim3 block = {1, 1, 1};
  Dim3 grid = {1, 1, 1};
  Dim3 cluster = {1, 1, 1};

  bool is_clustered() const { return volume(cluster) > 1; }
  Dim3 clusters() const {
    return {grid[0] / cluster[0], grid[1] / cluster[1], grid[2] / cluster[2]};
  }
  /// Where a workgroup's cluster lies in the grid, where it lies in that, and the two together.
  Dim3 cluster_of(WorkgroupIndex index) const {
    return coordinates(index / volume(cluster), clusters());
  }
  Dim3 member_of(WorkgroupIndex index) const {
    return coordinates(index % volume(cluster), cluster);
  }
  Dim3 position_of(WorkgroupIndex index) const;

  static Dim3 coordinates(std::uint64_t index, const Dim3& size);
};

/// What a kernel's code says about its launch.
struct CompiledFor {
  std::optional<Dim3> block;
  std::optional<Dim3> cluster;
  std::uint64_t most_threads = UINT32_MAX;
  std::uint32_t fitting_threads = 0;  ///< The largest block that a unit has room for.
  std::uint32_t largest_cluster = 1;
};

/// Settles the block and the cluster, and gives `launch` its waves. Throws InputError.
Geometry choose_block(const CompiledFor& code, const LaunchOptions& options, const Machine& machine,
                      const Location& where, Launch& launch, std::vector<Remark>& remarks);
/// Settles the grid, once `launch` has all that a workgroup takes from a unit. Throws InputError.
void choose_grid(const LaunchOptions& options, const Machine& machine, const Location& where,
                 Launch& launch, Geometry& geometry);

/// Gives `launch` its grids with neighbours. `axes_read` are those along which the code may read
/// its place.
void list_neighbours(const LaunchOptions& options, const Geometry& geometry,
                     const std::array<bool, 3>& axes_read, Launch& launch);

}  // namespace inflight::launch
