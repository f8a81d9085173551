// What a warp tells the simt::Lead that makes it stand for others.
#include "frontend/ptx/async/tensor_map.h"
#include "frontend/ptx/exec/addressing.h"
#include "frontend/ptx/exec/warp.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

/// Of a plain load, store or copy, the operand that lies in global memory.
std::optional<std::size_t> global_operand_of(const Instruction& instruction) {
  if (instruction.is_atomic || instruction.is_pure || !instruction.problem.empty())
    return std::nullopt;
  const std::string_view name = instruction.site.mnemonic;
  if (name.starts_with("cp.") && instruction.role == simt::Role::copy) {
    if (instruction.has.tensor) return contains(name, ".bulk_group") ? 0 : 1;
    if (instruction.size != 0) return 1;
  }
  if (instruction.space != Space::global || !(name.starts_with("ld.") || name.starts_with("st.")))
    return std::nullopt;

  return instruction.writes_first_operand ? 1 : 0;
}

/// A short cut for when every lane moves all its bytes, at addresses that have a pattern.
std::optional<simt::GlobalReach> patterned_reach(const Warp& warp, const Operand& address,
                                                 bool reads) {
  const Instruction& instruction = warp.instruction();
  const Registers& registers = warp.registers;
  if (warp.lanes() != kAllLanes || warp.doubt() != 0 || !warp.kernel().options().takes_shortcuts)
    return std::nullopt;
  const std::uint32_t size = instruction.size * instruction.elements;
  if (instruction.has.source_size) {
    if (instruction[3].is_predicate) return std::nullopt;
    const simt::Patterned given = registers.patterned(instruction[3], 0, true);
    if (!Registers::is_uniform(given) || given.base != size) return std::nullopt;
  }
  const simt::Patterned low = registers.patterned(address.parts[0], 0, false);
  const simt::Patterned high = registers.patterned(address.parts[0], 1, true);
  const Address base = (Address{high.base} << 32 | low.base) + static_cast<Address>(address.value);
  const bool may_wrap = base >> 63 != 0;
  if (low.pattern == nullptr || low.wraps() || !Registers::is_uniform(high) || may_wrap)
    return std::nullopt;
  ShapeTable& shapes = warp.kernel().footprints().shapes();
  return simt::GlobalReach{
      {.shape = registers.patterns().shape(*low.pattern, size, 0, shapes), .base = base},
      std::hash<const void*>()(low.pattern),
      reads};
}

}  // namespace

simt::UsageKey Warp::usage_key() const {
  using enum simt::UsageKey::Lanes;
  return {&instruction_->site, instruction_, lanes_ == kAllLanes ? all : lanes_ == 0 ? none : some};
}

simt::Usage Warp::usage() const {
  const Instruction& instruction = *instruction_;
  simt::Usage usage{.is_pure = instruction.is_pure, .writes_in_part = lanes_ != kAllLanes};
  if (lanes_ == 0) return {};
  const auto add = [](const Operand& operand, simt::Usage::Ranges& ranges) {
    for_each_register(operand,
                      [&](const Operand& reg) { ranges.push_back({reg.word, reg.words}); });
  };
  const std::optional<std::size_t> global = global_operand_of(instruction);
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const bool is_result = i == 0 && instruction.writes_first_operand;
    if (i == global && instruction.has.tensor) add(instruction[i].parts.front(), usage.reads);
    if (is_result && !instruction.accumulators.empty()) add(instruction[i], usage.reads);
    add(instruction[i], is_result ? usage.writes : i == global ? usage.addresses : usage.reads);
  }
  return usage;
}

std::optional<simt::GlobalReach> Warp::global_reach() try {
  const Instruction& instruction = *instruction_;
  const std::size_t operand = *global_operand_of(instruction);
  if (instruction.has.tensor) {
    if (!std::has_single_bit(lanes_)) return std::nullopt;
    return simt::GlobalReach{read_box(*this, instruction[operand], first_lane()).global, 0,
                             operand == 1};
  }
  if (auto reach = patterned_reach(*this, instruction[operand], operand == 1)) return reach;
  Reach reach = reach_of(*this, instruction[operand], Space::global,
                         instruction.size * instruction.elements, lanes_);
  if (instruction.role == simt::Role::copy) shorten_source(*this, instruction, reach.access);
  return simt::GlobalReach{footprint_of(*this, reach), simt::layout_digest(reach.access),
                           operand == 1};
} catch (const GiveUp&) {
  return std::nullopt;  // the workgroup gives up when it runs alone
}

std::optional<std::uint64_t> Warp::state_digest() {
  const RegisterRange all[] = {
      {0, static_cast<std::uint16_t>(kernel_.function().register_names.size())}};
  return digest_of_state(paths.lanes() << 32 | paths.position(), all);
}

}  // namespace inflight::ptx
