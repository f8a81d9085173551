#include "frontend/amdgpu/kernel.h"

#include "frontend/amdgpu/alu/hardware_registers.h"
#include "frontend/amdgpu/decode/handlers.h"
#include "op/launch_options.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

/// Whether an instruction can bring registers into use that the function's text does not name.
bool may_reach_other_registers(const Instruction& instruction, const Listing::Function& function) {
  const std::string mnemonic = lower_case(instruction.op.site->mnemonic);
  if (mnemonic.starts_with("s_setreg")) {
    const HardwareField field = HardwareField::from(instruction.in[0].value);
    return field.id == HardwareField::kMode && field.offset < 20 && field.offset + field.size > 12;
  }
  const Flow flow = instruction.opcode->flow;
  // Padding at a function's end stops the wave, and so does not fall into the next one.
  if (instruction.index + 1 == function.end && instruction.run != run_not_understood &&
      (flow == Flow::next || flow == Flow::branch))
    return true;
  if (flow == Flow::branch || flow == Flow::jump)
    return instruction.target < function.begin || instruction.target >= function.end;
  return is_one_of(mnemonic, {"s_set_vgpr_msb", "s_set_gpr_idx_on"}) || contains(mnemonic, "pc_") ||
         mnemonic.starts_with("s_call") || mnemonic.starts_with("v_movrel");
}

}  // namespace

Kernel::Kernel(std::shared_ptr<DecodedListing> decoded, const Listing::Function& function,
               LaunchOptions options)
    : simt::Kernel(decoded->code.listing().source(), function.name, decoded->target.machine,
                   std::move(options)),
      function_(function),
      decoded_(std::move(decoded)),
      target_(decoded_->target),
      code_(decoded_->code) {
  require_only(options_,
               {"--block", "--grid", "--grid full", "--cluster", "--shared", "--arg",
                "--arg N=@FILE", "--kernarg", "--reg", "--data", "--alias", "--branch", "--assume"},
               "AMDGPU code");
  size_registers();
  size_lds();

  // Without a descriptor the code is a fragment, and its LDS may be someone else's.
  launch_.starts_unwritten = function.descriptor != nullptr;
  geometry_ = launch::choose_block(compiled_for(), options_, target_.machine,
                                   source_.at(function.line), launch_, remarks_);
  launch::choose_grid(options_, target_.machine, source_.at(function.line), launch_, geometry_);
  read_modes();
  check_branch_options();
  arguments_.emplace(place_arguments(*this, inputs_));
  common_registers_ = common_start_state(*this, inputs_);
  if (function.is_kernel)
    launch::list_neighbours(options_, geometry_, axes_read_by(*this), launch_);
}

/// Also decodes the whole function, so that a malformed line is refused even if it would not run.
void Kernel::size_registers() {
  unsigned limit = RegisterRange::kFirstVector + 1;
  bool sees_all_registers = true;
  for (std::uint32_t statement = function_.begin; statement < function_.end; ++statement) {
    const Instruction& instruction = code_.at(statement);
    for (const RegisterRange range : instruction.reads) limit = std::max(limit, range.end());
    for (const RegisterRange range : instruction.writes) limit = std::max(limit, range.end());
    sees_all_registers &= !may_reach_other_registers(instruction, function_);
  }
  launch_.register_limit = sees_all_registers ? limit : RegisterRange::kLimit;
  const std::int64_t declared = code_.listing()
                                    .descriptor_field(function_, "next_free_vgpr")
                                    .value_or(std::min(limit - RegisterRange::kFirstVector, 256U));
  launch_.vector_registers = function_.metadata != nullptr ? function_.metadata->vector_registers
                                                           : static_cast<std::uint32_t>(declared);
}

void Kernel::size_lds() {
  const Metadata* metadata = function_.metadata;
  const std::int64_t in_metadata =
      metadata != nullptr ? static_cast<std::int64_t>(metadata->static_lds) : 0;
  const std::uint64_t fixed =
      static_cast<std::uint32_t>(code_.listing()
                                     .descriptor_field(function_, "group_segment_fixed_size")
                                     .value_or(in_metadata));
  if (options_.assume && !options_.shared_bytes) {
    const std::uint64_t all = target_.machine.spaces[target_.lds].size;
    options_.shared_bytes = all - std::min(all, fixed);
    remarks_.push_back({Remark::Level::assumption, "shared", 0,
                        "a workgroup is assumed to have all of LDS; --shared changes that"});
  }

  launch_.scratchpad_bytes[target_.lds] = fixed + options_.shared_bytes.value_or(0);
  lds_bytes_ =
      round_up(launch_.scratchpad_bytes[target_.lds], target_.machine.spaces[target_.lds].step);

  const auto has = [](const std::vector<ArgumentInfo>& arguments, std::string_view kind) {
    return std::ranges::find(arguments, kind, &ArgumentInfo::kind) != arguments.end();
  };
  const bool expects_dynamic =
      metadata != nullptr && (has(metadata->hidden_arguments, "hidden_dynamic_lds_size") ||
                              has(metadata->arguments, "dynamic_shared_pointer"));
  lacks_lds_size_ = lds_bytes_ == 0 || (expects_dynamic && !options_.shared_bytes);
}

void Kernel::read_modes() {
  const auto field = [&](std::string_view name) {
    return code_.listing().descriptor_field(function_, name);
  };
  const unsigned lanes = field("wavefront_size32") == 0 ? 64
                         : field("wavefront_size32")    ? 32
                                                        : target_.lanes;
  if (lanes != target_.lanes) {
    throw InputError(source_.at(function_.line),
                     fmt::format("its descriptor asks for waves of {} lanes, and {} has {}", lanes,
                                 target_.machine.name, target_.lanes));
  }
  launch_.splits_workgroups = field("tg_split").value_or(0) != 0;
  // The descriptor counts them in fours. Code with none runs under some other kernel's.
  const std::int64_t fours =
      function_.descriptor != nullptr ? field("named_barrier_count").value_or(0) : 4;
  named_barriers_ = launch_.waves == 1 && function_.is_kernel
                        ? 0
                        : 4 * static_cast<int>(std::clamp<std::int64_t>(fours, 0, 4));
}

launch::CompiledFor Kernel::compiled_for() const {
  const Machine::Unit& unit = target_.machine.unit;
  const auto per_simd =
      unit.vector_registers / round_up(std::max(launch_.vector_registers, 1U), unit.register_step);
  const auto waves = std::clamp<std::uint64_t>(per_simd * unit.simds, 1, unit.max_workgroup_waves);
  const Metadata metadata = function_.metadata != nullptr ? *function_.metadata : Metadata{};
  return {metadata.required_block, metadata.cluster,
          metadata.max_block > 0 ? metadata.max_block : UINT32_MAX,
          static_cast<std::uint32_t>(waves) * target_.lanes, target_.generation.largest_cluster};
}

void Kernel::check_branch_options() {
  const auto& statements = code_.listing().statements();
  for (const auto& [line, choice] : options_.branches) {
    const auto found = std::ranges::find(statements, line, &Listing::Statement::line);
    if (found != statements.end()) {
      const Instruction& instruction =
          code_.at(static_cast<std::uint32_t>(found - statements.begin()));
      if (instruction.opcode->flow == Flow::branch || instruction.writes_exec) continue;
    }
    throw InputError(source_.at(line),
                     "--branch names this line, but it neither branches nor sets EXEC");
  }
}

}  // namespace inflight::amdgpu
