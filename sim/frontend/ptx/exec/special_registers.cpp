#include "frontend/ptx/exec/warp.h"

#include "text/strings.h"

namespace inflight::ptx {
namespace {

/// Nothing for clocks, counters and the unit's number.
std::optional<std::uint64_t> special_value(std::string_view name, const Kernel& kernel,
                                           WorkgroupIndex workgroup, unsigned thread) {
  const unsigned lane = thread % kLanes;
  const launch::Geometry& geometry = kernel.geometry();
  if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
    const std::size_t axis = std::string_view("xyz").find(name.substr(dot + 1));
    if (axis > 2) return std::nullopt;
    name = name.substr(0, dot);
    if (name == "%tid") return launch::Geometry::coordinates(thread, geometry.block)[axis];
    if (name == "%ntid") return geometry.block[axis];
    if (name == "%ctaid") return geometry.position_of(workgroup)[axis];
    if (name == "%nctaid") return geometry.grid[axis];
    if (name == "%clusterid") return geometry.cluster_of(workgroup)[axis];
    if (name == "%nclusterid") return geometry.clusters()[axis];
    if (name == "%cluster_ctaid") return geometry.member_of(workgroup)[axis];
    if (name == "%cluster_nctaid") return geometry.cluster[axis];
  }
  if (name == "%cluster_ctarank") return workgroup % kernel.launch().cluster;
  if (name == "%cluster_nctarank") return kernel.launch().cluster;
  if (name == "%is_explicit_cluster") return geometry.is_clustered() ? 1 : 0;
  if (name == "%laneid") return lane;
  if (name == "%warpid") return thread / kLanes;
  if (name == "%nsmid") return kernel.target().machine.units;
  if (name == "%dynamic_smem_size") return kernel.options().shared_bytes;
  if (name == "%lanemask_eq") return 1U << lane;
  if (name == "%lanemask_lt") return simt::low_bits(lane);
  if (name == "%lanemask_le") return simt::low_bits(lane + 1);
  if (name == "%lanemask_ge") return kAllLanes & ~simt::low_bits(lane);
  if (name == "%lanemask_gt") return kAllLanes & ~simt::low_bits(lane + 1);
  return std::nullopt;
}

}  // namespace

Registers start_registers(Kernel& kernel, WorkgroupIndex workgroup, unsigned warp) {
  const Function& function = kernel.function();
  Registers registers(function.register_names.size(), kernel.patterns());
  for (const std::uint16_t word : function.special_registers) {
    LaneResults results;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const auto value =
          special_value(function.register_names[word], kernel, workgroup, warp * kLanes + lane);
      results.set(lane, value ? Scalar::of(*value) : Scalar::unknown(simt::Inputs::kData));
    }
    results.write_to(registers, {.kind = Operand::Kind::reg, .word = word, .words = 2}, kAllLanes);
  }
  return registers;
}

void place_followers(Kernel& kernel, simt::Lead& lead) {
  for (const std::uint16_t word : kernel.function().special_registers) {
    const std::string_view name = kernel.function().register_names[word];
    if (!(name.starts_with("%ctaid.") || name.starts_with("%clusterid.")) ||
        !special_value(name, kernel, 0, 0))
      continue;
    lead.place(word, [&](WorkgroupIndex index) {
      return static_cast<std::uint32_t>(*special_value(name, kernel, index, 0));
    });
  }
}

}  // namespace inflight::ptx
