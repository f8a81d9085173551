#include "launch/geometry.h"

#include <fmt/format.h>

#include <algorithm>

#include "config/machine.h"
#include "config/occupancy.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::launch {

Dim3 Geometry::coordinates(std::uint64_t index, const Dim3& size) {
  return {static_cast<std::uint32_t>(index % size[0]),
          static_cast<std::uint32_t>(index / size[0] % size[1]),
          static_cast<std::uint32_t>(index / size[0] / size[1])};
}

Dim3 Geometry::position_of(WorkgroupIndex index) const {
  Dim3 position = member_of(index);
  for (std::size_t axis = 0; axis < 3; ++axis)
    position[axis] += cluster_of(index)[axis] * cluster[axis];
  return position;
}

Geometry choose_block(const CompiledFor& code, const LaunchOptions& options, const Machine& machine,
                      const Location& where, Launch& launch, std::vector<Remark>& remarks) {
  const auto choose = [&](std::string_view flag, const std::optional<Dim3>& given,
                          const std::optional<Dim3>& required, std::uint32_t usual) {
    if (!given || !required || given == required)
      return given.value_or(required.value_or(Dim3{usual, 1, 1}));
    throw InputError(where, fmt::format("{} was compiled for {} {} only", launch.kernel, flag,
                                        fmt::join(*required, ",")));
  };
  const std::uint32_t lanes = machine.unit.wave_size;
  const bool is_one_wave =
      options.assume && code.most_threads >= machine.unit.max_workgroup_waves * lanes;
  const std::uint32_t usual =
      is_one_wave ? lanes : std::min<std::uint64_t>(code.most_threads, code.fitting_threads);
  const Geometry geometry{.block = choose("--block", options.block, code.block, usual),
                          .cluster = choose("--cluster", options.cluster, code.cluster, 1)};
  if (!options.block && !code.block) {
    remarks.push_back(
        {Remark::Level::assumption, "block", 0,
         is_one_wave
             ? "a workgroup is assumed to be one wave; --block changes that"
             : fmt::format("the block size is {}, the largest that fits; --block changes it",
                           usual)});
  }
  const std::uint64_t threads = volume(geometry.block);
  if (threads == 0 || threads > code.most_threads) {
    throw InputError(where, fmt::format("{} was compiled for 1 to {} threads a workgroup, not {}",
                                        launch.kernel, code.most_threads, threads));
  }
  if (volume(geometry.cluster) == 0 || volume(geometry.cluster) > code.largest_cluster) {
    throw InputError(where, fmt::format("a cluster on {} has at most {}", machine.name,
                                        counted(code.largest_cluster, "workgroup")));
  }
  launch.waves = static_cast<std::uint32_t>(divide_up(threads, lanes));
  launch.cluster = static_cast<std::uint32_t>(volume(geometry.cluster));
  return geometry;
}

void choose_grid(const LaunchOptions& options, const Machine& machine, const Location& where,
                 Launch& launch, Geometry& geometry) {
  Dim3& grid = geometry.grid = options.grid.value_or(geometry.cluster);
  if (volume(grid) == 0)
    throw InputError(where, "--grid: a GPU's grid has at least 1 workgroup along each axis");
  if (options.fill_chip)
    grid[0] *= std::max<std::uint64_t>(full_grid(launch, machine, where) / volume(grid), 1);
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    if (grid[axis] % geometry.cluster[axis] == 0) continue;
    throw InputError(where, fmt::format("--grid {} is not made of whole clusters of {}",
                                        fmt::join(grid, ","), fmt::join(geometry.cluster, ",")));
  }
  launch.workgroups = static_cast<std::uint32_t>(std::min<std::uint64_t>(volume(grid), UINT32_MAX));
  require_fit(launch, machine, where);
}

void list_neighbours(const LaunchOptions& options, const Geometry& geometry,
                     const std::array<bool, 3>& axes_read, Launch& launch) {
  launch.has_further_axes = axes_read[1] || axes_read[2];
  for (std::size_t axis = 0; axis < axes_read.size() && !options.grid && !options.fill_chip;
       ++axis) {
    if (axes_read[axis]) launch.grids_with_neighbours.emplace_back(geometry.grid)[axis] *= 2;
  }
}

}  // namespace inflight::launch
