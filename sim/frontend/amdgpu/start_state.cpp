#include "frontend/amdgpu/kernel.h"

#include <fmt/core.h>

#include <bitset>

#include "frontend/amdgpu/address_map.h"

namespace inflight::amdgpu {
namespace {

Operand vgpr(unsigned number) {
  return {.kind = Operand::Kind::vector, .reg = static_cast<std::uint16_t>(number), .count = 1};
}

void set_pointer(Registers& registers, unsigned first, Address address) {
  registers.write(Operand::scalar(static_cast<std::uint16_t>(first), 2), Scalar::of(address));
}

std::int64_t descriptor_value(Kernel& kernel, std::string_view name, std::int64_t fallback = 0) {
  return kernel.code().listing().descriptor_field(kernel.function(), name).value_or(fallback);
}

/// Packs the user SGPRs that the descriptor enables, and returns how many they are.
unsigned set_user_sgprs(Kernel& kernel, Registers& registers) {
  struct UserSgpr {
    std::string_view directive;
    unsigned count;
    std::optional<Address> value;
  };
  static constexpr UserSgpr kUserSgprs[] = {
      {"user_sgpr_private_segment_buffer", 4, {}},
      {"user_sgpr_dispatch_ptr", 2, address_map::kDispatchPacket},
      {"user_sgpr_queue_ptr", 2, {}},
      {"user_sgpr_kernarg_segment_ptr", 2, address_map::kKernargs},
      {"user_sgpr_dispatch_id", 2, 0},
      {"user_sgpr_flat_scratch_init", 2, {}},
      {"user_sgpr_private_segment_size", 1, {}},
  };
  constexpr unsigned kMaxUserSgprs = 32;
  unsigned next = 0;
  for (const UserSgpr& user : kUserSgprs) {
    if (descriptor_value(kernel, user.directive) == 0) continue;
    if (user.value) set_pointer(registers, next, *user.value);
    next += user.count;
  }
  const Address preloaded =
      address_map::kKernargs +
      4 * static_cast<Address>(descriptor_value(kernel, "user_sgpr_kernarg_preload_offset"));
  const std::int64_t count = descriptor_value(kernel, "user_sgpr_kernarg_preload_length");
  for (std::int64_t i = 0; i < count && next < kMaxUserSgprs; ++i) {
    const state::Datum word =
        kernel.arguments().memory().load(preloaded + 4 * static_cast<Address>(i), 4);
    kernel.preloaded_arguments[next] = preloaded + 4 * static_cast<Address>(i);
    registers.set_scalar(next++, word.known ? Scalar::of(word.bits, word.inputs)
                                            : Scalar::unknown(word.inputs | simt::Inputs::kUnset));
  }
  return std::min(static_cast<unsigned>(descriptor_value(kernel, "user_sgpr_count", next)),
                  kMaxUserSgprs);
}

/// With no descriptor, the argument pointer is the first base of a scalar load that nothing wrote.
std::optional<unsigned> guess_kernarg_pointer(Kernel& kernel) {
  std::bitset<RegisterRange::kLimit> written;
  for (std::uint32_t statement = kernel.function().begin; statement < kernel.function().end;
       ++statement) {
    const Instruction& instruction = kernel.code().at(statement);
    const Operand& base = instruction.in[kBase];
    if (instruction.opcode->role == simt::Role::load &&
        instruction.opcode->memory.family == MemoryForm::Family::scalar &&
        base.kind == Operand::Kind::scalar && !written[base.reg]) {
      return base.reg;
    }
    for (const RegisterRange range : instruction.writes) {
      for (unsigned number = range.first; number < range.end(); ++number) written[number] = true;
    }
  }
  return std::nullopt;
}

/// A function's arguments come in its first registers.
void set_function_registers(Registers& registers, simt::Inputs& inputs) {
  constexpr unsigned kVectorArguments = 31;
  constexpr unsigned kScalarArguments = 28;
  for (unsigned i = 0; i < std::min(kVectorArguments, registers.first_spare()); ++i) {
    registers.write_lanes(vgpr(i), 0, registers.all_lanes(),
                          {.inputs = inputs.add_value(fmt::format("--reg v{}=N", i))});
  }
  for (unsigned i = 0; i < kScalarArguments; ++i) {
    registers.set_scalar(i, Scalar::unknown(inputs.add_value(fmt::format("--reg s{}=N", i))));
  }
  set_pointer(registers, sgpr::kReturnAddress, address_map::kOutermostReturn);
  registers.set_scalar(sgpr::kStackPointer, Scalar::of(0));
}

void set_given_registers(Kernel& kernel, Registers& registers) {
  for (const auto& [name, value] : kernel.options().registers) {
    Operand operand;
    try {
      operand = parse_operand(name, {kernel.code().listing()});
    } catch (const TextError& error) {
      throw InputError(fmt::format("--reg {}: {}", name, error.what()));
    }
    if (!operand.is_register() || operand.count != 1)
      throw InputError(fmt::format("--reg {}: expected one register, such as v2 or s4", name));
    if (operand.kind == Operand::Kind::vector && operand.reg >= registers.first_spare()) continue;
    registers.write_uniform(operand, 0, registers.all_lanes(), Scalar::of(value));
  }
}

void set_trap_temporaries(Registers& registers, const launch::Geometry& geometry,
                          WorkgroupIndex workgroup, std::uint32_t wave) {
  const Dim3& size = geometry.cluster;
  const std::uint64_t members = volume(size);
  const Dim3 cluster = geometry.cluster_of(workgroup);
  const Dim3 member = geometry.member_of(workgroup);
  std::uint64_t fields = (members - 1) << 24;
  for (unsigned axis = 0; axis < 3; ++axis)
    fields |= (member[axis] | (size[axis] - 1) << 12) << 4 * axis;
  registers.set_scalar(sgpr::kTtmp + 6, Scalar::of(fields));
  registers.set_scalar(sgpr::kTtmp + 7, Scalar::of(cluster[1] | cluster[2] << 16));
  registers.set_scalar(sgpr::kTtmp + 8, Scalar::of(wave << 25));
  registers.set_scalar(sgpr::kTtmp + 9, Scalar::of(cluster[0]));
}

/// For each axis that the descriptor enables, the register that holds the workgroup's place.
std::array<std::optional<unsigned>, 3> system_sgprs(Kernel& kernel, Registers& registers) {
  std::array<std::optional<unsigned>, 3> numbers;
  if (kernel.function().descriptor == nullptr) return numbers;
  unsigned next = set_user_sgprs(kernel, registers);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (descriptor_value(kernel, fmt::format("system_sgpr_workgroup_id_{}", "xyz"[axis]),
                         axis == 0 ? 1 : 0) != 0)
      numbers[axis] = next++;
  }
  return numbers;
}

/// Whether the text reads a register before it writes it.
bool reads_at_start(Kernel& kernel, unsigned number) {
  const auto holds = [&](RegisterRange range) {
    return range.first <= number && number < range.end();
  };
  for (std::uint32_t statement = kernel.function().begin; statement < kernel.function().end;
       ++statement) {
    const Instruction& instruction = kernel.code().at(statement);
    if (std::ranges::any_of(instruction.reads, holds) ||
        std::ranges::any_of(instruction.writes, holds))
      return std::ranges::any_of(instruction.reads, holds);
  }
  return false;
}

}  // namespace

Registers common_start_state(Kernel& kernel, simt::Inputs& inputs) {
  const Listing::Function& function = kernel.function();
  Registers registers(kernel.launch().register_limit - RegisterRange::kFirstVector,
                      kernel.target().lanes, inputs.kept_when_known());
  registers.pc = function.begin;
  if (function.descriptor != nullptr) {
    set_user_sgprs(kernel, registers);
  } else if (!function.is_kernel) {
    set_function_registers(registers, inputs);
  } else if (const auto pointer = guess_kernarg_pointer(kernel)) {
    set_pointer(registers, *pointer, address_map::kKernargs);
  }
  return registers;
}

std::array<bool, 3> axes_read_by(Kernel& kernel) {
  Registers registers = kernel.common_registers();
  std::array<std::optional<unsigned>, 3> numbers = {sgpr::kTtmp + 9, sgpr::kTtmp + 7,
                                                    sgpr::kTtmp + 7};
  if (!kernel.target().generation.has_ids_in_trap_temporaries)
    numbers = system_sgprs(kernel, registers);
  std::array<bool, 3> axes{};
  std::ranges::transform(numbers, axes.begin(), [&](const auto& number) {
    return number && reads_at_start(kernel, *number);
  });
  return axes;
}

Registers start_state(Kernel& kernel, WorkgroupIndex workgroup, std::uint32_t wave) {
  Registers registers = kernel.common_registers();
  const launch::Geometry& geometry = kernel.geometry();
  const std::uint64_t first_thread = std::uint64_t{wave} * registers.lanes();
  const LaneMask present = simt::low_bits(static_cast<unsigned>(
      std::min<std::uint64_t>(volume(geometry.block) - first_thread, registers.lanes())));
  registers.write(Operand::scalar(sgpr::kExec, 2), Scalar::of(present));

  LaneBuffer ids;
  for (unsigned lane = 0; lane < registers.lanes(); ++lane) {
    const Dim3 thread = launch::Geometry::coordinates(first_thread + lane, geometry.block);
    ids[lane] = thread[0] | thread[1] << 10 | thread[2] << 20;
  }
  constexpr unsigned kIdsOfFunction = 31;
  const unsigned id_register = kernel.function().is_kernel ? 0 : kIdsOfFunction;
  if (id_register < registers.first_spare()) {
    registers.write_lanes(vgpr(id_register), 0, registers.all_lanes(),
                          {ids.data(), registers.all_lanes()});
  }
  if (!kernel.target().generation.has_ids_in_trap_temporaries) {
    const auto numbers = system_sgprs(kernel, registers);
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (numbers[axis])
        registers.set_scalar(*numbers[axis], Scalar::of(geometry.position_of(workgroup)[axis]));
    }
  } else {
    set_trap_temporaries(registers, geometry, workgroup, wave);
  }
  set_given_registers(kernel, registers);
  return registers;
}

void place_followers(Kernel& kernel, simt::Lead& lead) {
  const auto along = [&](unsigned axis) {
    return [&, axis](WorkgroupIndex index) { return kernel.geometry().position_of(index)[axis]; };
  };
  if (kernel.target().generation.has_ids_in_trap_temporaries) {
    lead.place(sgpr::kTtmp + 9, along(0));
    lead.place(sgpr::kTtmp + 7,
               [&](WorkgroupIndex index) { return along(1)(index) | along(2)(index) << 16; });
    return;
  }
  Registers registers = kernel.common_registers();
  const auto numbers = system_sgprs(kernel, registers);
  for (unsigned axis = 0; axis < numbers.size(); ++axis) {
    if (numbers[axis]) lead.place(*numbers[axis], along(axis));
  }
}

}  // namespace inflight::amdgpu
