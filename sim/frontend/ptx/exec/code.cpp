#include "frontend/ptx/exec/code.h"

#include <algorithm>
#include <utility>

#include "frontend/ptx/async/mbarriers.h"
#include "frontend/ptx/ptxas/assembler.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;

constexpr bool (*kFamilies[])(Decoder&) = {
    decode_move,   decode_arithmetic, decode_cross_lane,     decode_control,
    decode_memory, decode_barrier,    decode_mbarrier,       decode_remote_write,
    decode_copy,   decode_tensor_map, decode_launch_control, decode_wgmma,
    decode_tcgen05};

void resolve_symbols(Operand& operand, const Layout& layout, bool is_generic) {
  if (operand.is(Kind::symbol)) {
    const std::optional<Address> address =
        is_generic ? layout.generic_address_of(operand.name) : layout.address_of(operand.name);
    if (address) {
      operand = {
          .kind = Kind::immediate,
          .value = static_cast<std::int64_t>(*address + static_cast<Address>(operand.value))};
    }
  }
  for (Operand& part : operand.parts) resolve_symbols(part, layout, is_generic);
}

/// A family that needs other lists has made its own.
void list_registers(Instruction& instruction) {
  if (!instruction.reads.empty() || !instruction.writes.empty()) return;
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    if (i == 0 && instruction.writes_first_operand) {
      add_registers(instruction[i], instruction.writes);
    } else {
      add_registers(instruction[i], instruction.reads);
    }
  }
}

void decode(const Statement& statement, const Layout& layout, const Target& target,
            Instruction& instruction) {
  Decoder decoder(statement.opcode, instruction, target);
  if (decoder.name() != lower_case(decoder.name()))
    throw TextError("PTX opcodes are in lower case");
  instruction.guard = statement.guard;
  instruction.operands = statement.operands;
  instruction.idle.action = instruction.op.action;
  for (Operand& operand : instruction.operands) {
    instruction.takes_shared_address |= operand.is(Kind::symbol) && layout.is_shared(operand.name);
    resolve_symbols(operand, layout,
                    operand.is(Kind::address) && decoder.space() == Space::generic);
  }
  if (std::ranges::none_of(kFamilies, [&](auto family) { return family(decoder); })) {
    decode_opaque(decoder);
  }
  instruction.is_wait =
      instruction.role == simt::Role::effect && contains(statement.opcode, "wait");
  list_registers(instruction);
  if (instruction.guard.is(Kind::reg)) instruction.reads.push_back({instruction.guard.word, 1});
}

void link(Instruction& instruction) {
  instruction.op.site = instruction.idle.site = &instruction.site;
  instruction.op.reads = {instruction.reads.data(), instruction.reads.size()};
  instruction.op.writes = {instruction.writes.data(), instruction.writes.size()};
  if (instruction.guard.is(Kind::reg)) instruction.idle.reads = instruction.op.reads.last(1);
  instruction.op.intern();
  instruction.idle.intern();
}

simt::FlowGraph::Node node_of(const Instruction& instruction, std::uint32_t index) {
  simt::FlowGraph::Node node{instruction.role, instruction.line(), {}};
  if (instruction.flow == Flow::next || instruction.guard.is(Kind::reg)) {
    node.successors.push_back(index + 1);
  }
  if (instruction.flow != Flow::jump) return node;
  for (const std::uint32_t target : targets_of(instruction)) node.successors.push_back(target);
  return node;
}

}  // namespace

Code::Code(const Module& module, const Function& function, const Layout& layout,
           const Target& target)
    : instructions_(function.statements.size()),
      constants_(function.register_names.size()),
      matrix_registers_(function.register_names.size()) {
  for (std::uint32_t i = 0; i < instructions_.size(); ++i) {
    const Statement& statement = function.statements[i];
    instructions_[i].site = {i, statement.line, statement.opcode};
    read_at(module.source->at(statement.line),
            [&] { decode(statement, layout, target, instructions_[i]); });
  }
  find_constants();
  find_matrix_registers();
  if (const Instruction* move = find_serialising_move(instructions_))
    serialising_line_ = move->line();
  fold_instructions(instructions_, constants_.size(), target);
  schedule_blocks(instructions_, constants_.size(), target);

  std::vector<simt::FlowGraph::Node> nodes;
  for (Instruction& instruction : instructions_) {
    link(instruction);
    nodes.push_back(node_of(instruction, index_of(instruction)));
    // A guarded exit is a branch to the kernel's closing "ret".
    if (instruction.flow == Flow::leaves && instruction.guard.is(Kind::reg)) {
      nodes.back().successors.push_back(static_cast<std::uint32_t>(instructions_.size() - 1));
    }
  }
  convergence_.emplace(nodes);
  graph_.emplace(std::move(nodes));
  for (Instruction& instruction : instructions_) {
    if (instruction.run == run_test_wait) {
      instruction.blocks = is_polled(*this, instruction);
      instruction.lacks_acquire =
          instruction.has.relaxed && !is_fenced_before_loads(*this, instruction);
    }
    if (instruction.role == simt::Role::load && instruction.is_atomic) {
      instruction.blocks |= graph_->may_poll(index_of(instruction));
    }
  }
}

void Code::find_constants() {
  std::vector<bool> written(constants_.size());
  for (const Instruction& instruction : instructions_) {
    std::optional<std::int64_t> value;
    if (instruction.site.mnemonic.starts_with("mov.") && instruction[1].is(Kind::immediate) &&
        instruction[0].is(Kind::reg)) {
      value = instruction[1].value;
    }
    for (const RegisterRange range : instruction.writes) {
      for (unsigned word = range.first; word < range.end(); ++word) {
        constants_[word] = !written[word] || constants_[word] == value ? value : std::nullopt;
        written[word] = true;
      }
    }
  }
}

void Code::find_matrix_registers() {
  const auto is_wgmma = [](const Instruction& instruction) {
    return instruction.site.mnemonic.starts_with("wgmma.");
  };
  for (const Instruction& instruction : instructions_) {
    if (!is_wgmma(instruction)) continue;
    for (const RegisterRange range : instruction.writes) {
      std::fill_n(matrix_registers_.begin() + range.first, range.count, true);
    }
  }
  // A move of such a register is another name for it.
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Instruction& move : instructions_) {
      const auto is_matrix = [&](RegisterRange range) { return is_matrix_register(range.first); };
      if (!std::holds_alternative<Alias>(move.op.action) ||
          std::ranges::none_of(move.reads, is_matrix))
        continue;
      for (const RegisterRange range : move.writes) {
        grew |= !is_matrix(range);
        std::fill_n(matrix_registers_.begin() + range.first, range.count, true);
      }
    }
  }
  for (Instruction& instruction : instructions_) {
    if (is_wgmma(instruction)) continue;
    for (const Operand& operand : instruction.operands) {
      for_each_register(operand, [&](const Operand& reg) {
        instruction.uses_matrix_registers |= is_matrix_register(reg.word);
      });
    }
  }
}

std::optional<std::int64_t> Code::constant(const Operand& operand) const {
  if (operand.is(Kind::immediate)) return operand.value;
  return operand.is(Kind::reg) ? constants_[operand.word] : std::nullopt;
}

bool Code::has(std::string_view mnemonic_prefix) const {
  return std::ranges::any_of(instructions_, [&](const Instruction& instruction) {
    return instruction.site.mnemonic.starts_with(mnemonic_prefix);
  });
}

}  // namespace inflight::ptx
