#include "frontend/amdgpu/terms/lane_masks.h"

namespace inflight::amdgpu {

using explore::Operator;
using explore::Term;

Term LaneMasks::pack(const Bits& bits) {
  std::uint64_t set = 0;
  std::uint64_t open = 0;
  Term test = explore::kFalse;
  bool is_uniform = true;
  explore::Digest digest;
  for (unsigned i = 0; i < kBits; ++i) {
    digest.add(bits[i]);
    if (bits[i].is_literal()) {
      set |= bits[i].value() << i;
      continue;
    }
    is_uniform = is_uniform && (open == 0 || bits[i] == test);
    test = bits[i];
    open |= std::uint64_t{1} << i;
  }
  if (is_uniform)
    return terms_.make(Operator::select, test, Term::literal(set | open), Term::literal(set));
  packed_[digest.summary().id()] = bits;
  return digest.summary();
}

LaneMasks::Bits LaneMasks::unpack(Term mask) {
  if (is_packed(mask)) return packed_.at(mask.id());
  Bits bits;
  for (unsigned i = 0; i < kBits; ++i) bits[i] = terms_.extract(mask, i, 1);
  return bits;
}

Term LaneMasks::as_number(Term term) {
  if (!is_packed(term)) return term;
  const Bits bits = unpack(term);
  Term number = explore::kFalse;
  for (unsigned i = 0; i < kBits; ++i)
    number = terms_.make(Operator::bit_or, number,
                         terms_.make(Operator::shift_left, bits[i], Term::literal(i)));
  return number.with_unwritten(term.unwritten());
}

}  // namespace inflight::amdgpu
