#include "frontend/amdgpu/terms/wave_terms.h"
#include "frontend/amdgpu/wave.h"

namespace inflight::amdgpu {

Term WaveTerms::scalar(const Operand& operand, unsigned dword) {
  const Scalar seen = wave_.registers.read_dword(operand, dword);
  const bool is_register = operand.kind == Operand::Kind::scalar && dword < operand.count;
  if (!is_register)
    return seen.is_known(UINT32_MAX) ? Term::literal(seen.bits) : Term::opaque(operand.value);
  const Term term = scalars_[operand.reg + dword];
  const std::optional<std::uint64_t> bits = wave_.certain(seen);
  return bits && !term.follows_option() ? Term::literal(*bits) : term;
}

Term WaveTerms::number(const Operand& operand) {
  return terms().join(masks_.as_number(scalar(operand)), masks_.as_number(scalar(operand, 1)));
}

TermRow WaveTerms::lanes(const Operand& operand, unsigned dword) {
  const bool is_vector = operand.kind == Operand::Kind::vector;
  if (is_vector && dword >= operand.count) return uniform(explore::kFalse);
  TermRow row = is_vector ? register_terms(operand.reg + dword)
                          : uniform(masks_.as_number(scalar(operand, dword)));
  const bool is_half = operand.part != Operand::Part::whole;
  if (is_half) row = extract(row, operand.part == Operand::Part::high ? 16 : 0, 16, all_lanes());
  if (dword + 1 >= operand.count) {
    constexpr std::uint32_t kSign = 1U << 31;
    if (operand.absolute)
      row = map(Operator::bit_and, row, uniform(Term::literal(~kSign)), all_lanes());
    if (operand.negated)
      row = map(Operator::bit_xor, row, uniform(Term::literal(kSign)), all_lanes());
  }
  LaneBuffer buffer;
  if (is_vector)
    adopt(row, wave_.registers.read_lanes(operand, dword, buffer),
          is_half && !operand.negated ? UINT16_MAX : UINT32_MAX);
  return row;
}

TermRow WaveTerms::wide_lanes(const Operand& operand) {
  return join(lanes(operand), lanes(operand, 1), all_lanes());
}

TermRow WaveTerms::mask_bits(const Operand& operand) {
  TermRow row;
  for (unsigned first = 0; first < wave_.registers.lanes(); first += LaneMasks::kBits) {
    std::ranges::copy(masks_.unpack(scalar(operand, first / LaneMasks::kBits)),
                      row.begin() + first);
  }
  return row;
}

void WaveTerms::write(const Operand& operand, unsigned dword, LaneMask active, const TermRow& row) {
  if (dword >= operand.count) return;
  TermRow whole = row;
  if (operand.part != Operand::Part::whole) {
    const unsigned shift = operand.part == Operand::Part::high ? 16 : 0;
    const TermRow kept = map(Operator::bit_and, register_terms(operand.reg),
                             uniform(Term::literal(0xffff0000U >> shift)), active);
    whole = map(Operator::bit_or, kept,
                map(Operator::shift_left, extract(row, 0, 16, active),
                    uniform(Term::literal(shift)), active),
                active);
  }
  writes_.push_back({operand, dword, active, whole});
}

void WaveTerms::write_scalar(const Operand& operand, unsigned dword, Term term) {
  if (dword < operand.count) writes_.push_back({operand, dword, 1, {term}});
}

void WaveTerms::write_number(const Operand& operand, Term term) {
  for (unsigned dword = 0; dword < std::min<unsigned>(operand.count, 2); ++dword)
    write_scalar(operand, dword, terms().extract(term, 32 * dword, 32));
}

void WaveTerms::write_mask(const Operand& operand, const TermRow& bits, LaneMask active) {
  for (unsigned dword = 0; dword < std::min<unsigned>(operand.count, 2); ++dword) {
    LaneMasks::Bits part;
    for (unsigned i = 0; i < part.size(); ++i) {
      const unsigned lane = dword * LaneMasks::kBits + i;
      part[i] = simt::has_lane(active, lane) ? bits[lane] : explore::kFalse;
    }
    write_scalar(operand, dword, masks_.pack(part));
  }
}

void WaveTerms::commit() {
  for (const auto& [operand, dword, active, row] : writes_) {
    if (operand.kind == Operand::Kind::scalar) {
      scalars_[operand.reg + dword] = row[0];
    } else {
      set_register(operand.reg + dword, active, row);
    }
  }
  writes_.clear();
}

/// `bits` are those of the dword that shape the Op.
void WaveTerms::shape(const Operand& operand, unsigned dword, std::uint32_t bits) {
  if (!operand.is_register() || bits == 0) return;
  Registers& registers = wave_.registers;
  if (operand.kind == Operand::Kind::vector) {
    LaneBuffer buffer;
    const auto values = LaneTracker::shape(lanes(operand, dword), registers.exec(),
                                           registers.read_lanes(operand, dword, buffer));
    if (values)
      registers.write_lanes(operand, dword, registers.exec(), {values->data(), registers.exec()});
    return;
  }
  const Scalar seen = registers.read_dword(operand, dword);
  const auto seen_bits = static_cast<std::uint32_t>(seen.bits & bits);
  const Term term = terms().make(Operator::bit_and, masks_.as_number(scalar(operand, dword)),
                                 Term::literal(bits));
  if (term.is_literal() && seen.is_known(bits)) return;
  const auto values = LaneTracker::shape(uniform(term), 1,
                                         {&seen_bits, seen.is_known(bits) ? 1U : 0U, seen.inputs});
  if (values)
    registers.set_scalar(operand.reg + dword,
                         {(seen.bits & ~bits) | values->front(), seen.known | bits, seen.inputs});
}

}  // namespace inflight::amdgpu
