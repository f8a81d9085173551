#include "frontend/ptx/kernel.h"

#include <algorithm>

#include "config/occupancy.h"
#include "frontend/ptx/async/barriers.h"
#include "frontend/ptx/async/given_maps.h"
#include "frontend/ptx/async/tensor_memory.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

std::array<bool, 3> axes_read_by(const Function& kernel) {
  std::array<bool, 3> axes{};
  for (const std::uint16_t word : kernel.special_registers) {
    const std::string_view name = kernel.register_names[word];
    const std::size_t axis = std::string_view("xyz").find(name.back());
    if (axis < axes.size() && (name.starts_with("%ctaid.") || name.starts_with("%clusterid.")))
      axes[axis] = true;
  }
  return axes;
}

}  // namespace

Kernel::Kernel(const Module& module, const Function& function, const Machine& machine,
               LaunchOptions options)
    : simt::Kernel(*module.source, function.name, machine, std::move(options)),
      module_(module),
      function_(function),
      target_(machine),
      layout_(module, function),
      code_(module, function, layout_, target_),
      takes_shared_pointers_(code_.has("cvta.shared")),
      whole_barriers_(find_whole_barriers(code_)),
      tiles_(footprints().shapes(), target_.shared) {
  arguments_.emplace(std::string(function.name), describe_parameters(function), options_, inputs_);
  check_options();
  launch_.register_limit = static_cast<std::uint32_t>(function.register_names.size());
  choose_block();
  size_scratchpads();
  launch_.starts_unwritten = true;
  launch::choose_grid(options_, machine, source_.at(function.line), launch_, geometry_);
  launch::list_neighbours(options_, geometry_, axes_read_by(function), launch_);
  launch_.lacks_registers = !options_.thread_registers;
  if (options_.spilled_bytes.value_or(0) > 0 && launch_.register_limit < UINT16_MAX) {
    spills_.emplace(code_, target_, *options_.spilled_bytes,
                    static_cast<std::uint16_t>(launch_.register_limit++), footprints().shapes());
  }
  if (!module.stays_rolled && !function.stays_rolled && launch_.register_limit < UINT16_MAX) {
    unrolling_ = Unrolling::of(code_, function, static_cast<std::uint16_t>(launch_.register_limit));
    if (unrolling_) ++launch_.register_limit;
  }
  if (code_.serialising_line() != 0) {
    remarks_.push_back({Remark::Level::assumption, "serialised-wgmma", code_.serialising_line(),
                        "this sets an accumulator between a wgmma and its wait, so ptxas is taken "
                        "to serialise every wgmma (its C7515)"});
  }
  if (code_.has("clusterlaunchcontrol.try_cancel")) {
    const std::uint32_t resident = machine.units * occupancy_of(launch_, machine).workgroups;
    starting_workgroups_ = std::max(resident / launch_.cluster, 1U) * launch_.cluster;
    remarks_.push_back({Remark::Level::assumption, "launch-control", 0,
                        "the clusters that fill the chip take over the others in turn; to check "
                        "several tiles in each, give a larger --grid or a smaller --set units"});
  }
  place_tensor_maps(function, *arguments_, options_.tensor_maps);
}

void Kernel::check_options() const {
  for (const auto& choice : options_.branches) {
    const auto is_guarded_there = [&](const Instruction& instruction) {
      return instruction.line() == choice.first && instruction.guard.is(Operand::Kind::reg);
    };
    if (std::ranges::any_of(code_.instructions(), is_guarded_there)) continue;
    throw InputError(source_.at(choice.first), "--branch names this line, but it has no guard");
  }
}

void Kernel::choose_block() {
  const Machine::Unit& unit = target_.machine.unit;
  const auto most = static_cast<std::uint32_t>(std::min<std::uint64_t>(
      std::uint64_t{unit.max_workgroup_waves} * kLanes,
      function_.largest_block ? volume(*function_.largest_block) : UINT32_MAX));
  geometry_ = launch::choose_block(
      {function_.required_block, function_.required_cluster, most, most, Launch::kMaxCluster},
      options_, target_.machine, source_.at(function_.line), launch_, remarks_);
  // Registers are allocated after PTX, so only a stated number can limit occupancy.
  const auto fitting =
      static_cast<std::uint32_t>(unit.vector_registers / divide_up(launch_.waves, unit.simds));
  launch_.vector_registers = options_.thread_registers.value_or(
      std::min(function_.max_registers, fitting - fitting % unit.register_step));
}

void Kernel::size_scratchpads() {
  /// The driver keeps this much of every workgroup's shared memory for itself.
  constexpr std::uint64_t kReservedShared = 1024;
  if (options_.assume && !options_.shared_bytes && layout_.uses_dynamic_shared()) {
    const std::uint64_t all = target_.machine.spaces[target_.shared].size;
    options_.shared_bytes = all - std::min(all, kReservedShared + layout_.static_shared_bytes());
    remarks_.push_back(
        {Remark::Level::assumption, "shared", 0,
         "a workgroup is assumed to have all of shared memory; --shared changes that"});
  }
  const std::uint64_t dynamic = options_.shared_bytes.value_or(0);
  const std::uint64_t fixed = layout_.static_shared_bytes();
  shared_limit_ = dynamic > 0 ? layout_.dynamic_shared_base() + dynamic : fixed;

  if (shared_limit_ > 0)
    launch_.scratchpad_bytes[target_.shared] = kReservedShared + fixed + dynamic;
  if (target_.tmem) {
    launch_.scratchpad_bytes[target_.tmem->space] =
        std::min(tensor_memory_needed(code_), target_.machine.spaces[target_.tmem->space].size);
  }
}

}  // namespace inflight::ptx
