#include "frontend/ptx/exec/addressing.h"
#include "frontend/ptx/exec/warp.h"
#include "frontend/ptx/terms/warp_terms.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

bool moves_data(std::string_view name) {
  return is_one_of(name, {"ld", "ldu", "st", "atom", "red"});
}

/// Of a copy, the operand that lies in global memory.
std::size_t global_operand(const Instruction& copy) {
  return contains(copy.site.mnemonic, ".bulk_group") ? 0 : 1;
}

}  // namespace

/// Whatever decides an Op, other than a global address, must have one value in a replay.
void WarpTerms::shape_operands(const Instruction& instruction) {
  const LaneMask lanes = warp_.lanes();
  if (name_ == "brx") shape(instruction[0], lanes);
  if (name_ == "mapa") shape(instruction[2], lanes);
  if (instruction.role == simt::Role::quiet || lanes == 0) return;
  if (moves_data(name_) && !contains(instruction.site.mnemonic, ".async")) {
    if (instruction.space == Space::shared || instruction.space == Space::local)
      shape(instruction[instruction.writes_first_operand ? 1 : 0], lanes);
    return;
  }

  const bool is_copy = name_ == "cp" && instruction.role == simt::Role::copy;
  const bool is_lane_copy = is_copy && instruction.size != 0;
  if (is_copy) note_global_copy(instruction);
  for (std::size_t i = instruction.writes_first_operand ? 1 : 0; i < instruction.operands.size();
       ++i) {
    const bool is_global_side =
        (is_copy && (i == global_operand(instruction) || (is_lane_copy && i > 1))) ||
        (name_ == "tensormap" && (i == 0 || instruction.verb.starts_with("global_")));
    const bool is_data = instruction[i].is(Operand::Kind::list) || instruction[i].is_predicate;
    if (!is_global_side && !is_data) shape(instruction[i], lanes);
  }
}

void WarpTerms::shape(const Operand& operand, LaneMask lanes) {
  const Operand& reg = operand.is(Operand::Kind::address) ? operand.parts[0] : operand;
  for (unsigned word = 0; word < reg.words; ++word) {
    Row spare;
    const auto values = LaneTracker::shape(word_of(reg, word), lanes,
                                           warp_.registers.read(reg, word, lanes, spare));
    if (values) warp_.registers.write(reg, word, lanes, {values->data(), lanes});
  }
}

TermRow WarpTerms::addresses_in(const Operand& address) {
  return map(Operator::add, value_of(address.parts[0]), uniform(terms().constant(address.value)),
             lanes_);
}

void WarpTerms::note_global_copy(const Instruction& instruction) {
  if (instruction.has.tensor) return;
  const Operand& address = instruction[global_operand(instruction)];
  const auto size = static_cast<std::uint32_t>(
      warp_.registers.read_lane(instruction[2], warp_.first_lane()).bits);
  note_global(reach_of(warp_, address, Space::global, size, warp_.lanes()).access,
              addresses_in(address), global_operand(instruction) == 0);
}

bool WarpTerms::follow_access(const Instruction& instruction) {
  if (!moves_data(name_) || instruction.size == 0 || !instruction.problem.empty()) return false;
  const bool loads = name_.starts_with("ld");
  const bool is_plain =
      loads ? !instruction.is_atomic || (instruction.space == Space::shared && !instruction.blocks)
            : name_ == "st";
  const Operand& address = instruction[instruction.writes_first_operand ? 1 : 0];
  const TermRow terms_of_address = addresses_in(address);

  for (LaneMask left = warp_.lanes(); left != 0;) {
    const Reach reach =
        reach_of(warp_, address, instruction.space, instruction.size * instruction.elements, left);
    left &= ~reach.access.active;
    const bool is_global = reach.space == Space::global || reach.space == Space::param;
    if (reach.space == Space::global) note_global(reach.access, terms_of_address, !loads);
    if (!is_plain || (is_global && loads && guard_)) continue;
    explore::TermMemory* const memory = is_global ? nullptr
                                        : reach.space == Space::local
                                            ? &private_memory()
                                            : &this->memory(warp_.target().shared, reach.peer);
    move_elements(instruction, memory,
                  is_global && loads && reach.access.unknown != 0 ? terms_of_address
                                                                  : addresses_of(reach.access),
                  reach.access.active);
  }
  // Lanes that this replay leaves out may load in another.
  if (is_plain && loads && guard_) move_elements(instruction, nullptr, terms_of_address, lanes_);
  return is_plain;
}

void WarpTerms::move_elements(const Instruction& instruction, explore::TermMemory* memory,
                              const TermRow& addresses, LaneMask lanes) {
  const bool loads = instruction.writes_first_operand;
  const Operand& data = instruction[loads ? 0 : 1];
  const unsigned size = std::min(instruction.size, 4U);
  unsigned offset = 0;
  for (const Operand& element : data.parts.empty() ? std::span(&data, 1) : data.parts) {
    for (unsigned word = 0; 4 * word < instruction.size; ++word, offset += size) {
      if (!loads) {
        const TermRow value = word_of(element, word);
        store(memory, addresses, lanes, offset, size,
              guard_ ? select(*guard_, value, uniform(fresh()), lanes) : value);
        continue;
      }
      TermRow row = load(memory, addresses, lanes, offset, size);
      if (instruction.size > 4) {
        write_word(element, word, row, lanes);
        continue;
      }
      if (instruction.is_signed && size < 4U * element.words)
        row = map(Operator::sign_extend, row, uniform(Term::literal(8UL * size)), lanes);
      for (unsigned half = 0; half < element.words; ++half)
        write_word(element, half, extract(row, 32 * half, 32, lanes), lanes);
    }
  }
}

}  // namespace inflight::ptx
