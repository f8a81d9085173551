#include "frontend/amdgpu/alu/scalar_alu.h"
#include "frontend/amdgpu/terms/wave_terms.h"
#include "frontend/amdgpu/wave.h"
#include "frontend/simt/arithmetic.h"

namespace inflight::amdgpu {

bool WaveTerms::follow_scalar(const Instruction& instruction, const Form& form) {
  using namespace scalar_alu;
  const Opcode& opcode = *instruction.opcode;
  const Operand scc = Operand::scalar(sgpr::kScc);
  const Operand exec = wave_.registers.exec_operand();
  const Operand& result = instruction.out[0];
  const auto& in = instruction.in;

  if (opcode.run == run_arithmetic || form.name.starts_with("s_cmpk_")) {
    follow_scalar_arithmetic(instruction, form);
  } else if (opcode.run == run_bitwise) {
    write_scalar(scc, 0, follow_bitwise(opcode.variant, in[0], in[1], {&result, 1}));
  } else if (opcode.run == run_exec_update<false>) {
    write_scalar(scc, 0, follow_bitwise(opcode.variant, in[0], exec, std::array{result, exec}));
  } else if (opcode.run == run_exec_update<true>) {
    write_number(result, number(exec));
    write_scalar(scc, 0, follow_bitwise(opcode.variant, in[0], exec, {&exec, 1}));
  } else if (opcode.run == run_move) {
    for (unsigned dword = 0; dword < result.count; ++dword)
      write_scalar(result, dword, scalar(in[0], dword));
  } else if (opcode.run == run_select) {
    const Term test = scalar(scc);
    for (unsigned dword = 0; dword < result.count; ++dword) {
      const auto side = [&](const Operand& source) {
        return uniform(test.is_literal() ? scalar(source, dword)
                                         : masks_.as_number(scalar(source, dword)));
      };
      write_scalar(result, dword, select(uniform(test), side(in[0]), side(in[1]), 1)[0]);
    }
  } else if (opcode.run == run_bit_test) {
    const explore::Symbol value{&terms(), number(in[0])};
    const explore::Symbol position{&terms(), number(in[1])};
    write_scalar(scc, 0,
                 ((value >> (position & opcode.variant >> 1) & 1) ^ (~opcode.variant & 1)).term);
  } else {
    return false;
  }
  return true;
}

void WaveTerms::follow_scalar_arithmetic(const Instruction& instruction, const Form& form) {
  const Opcode& opcode = *instruction.opcode;
  const Operand scc = Operand::scalar(sgpr::kScc);
  std::array<TermRow, 3> sources;
  for (unsigned i = 0; i < opcode.arithmetic.sources; ++i)
    sources[i][0] = number(i == 2 && opcode.has(kReadsScc) ? scc : instruction.in[i]);
  const bool has_immediate = opcode.run != scalar_alu::run_arithmetic;
  if (has_immediate) {
    const std::uint64_t bits = instruction.in[1].value;
    sources[1][0] = terms().constant(form.name.ends_with("i32") ? static_cast<std::int16_t>(bits)
                                                                : bits & UINT16_MAX);
  }

  const Term result = compute(opcode.arithmetic, form.meaning, sources, 1)[0];
  const Operand& destination = instruction.out[0];
  write_number(destination, result);
  if ((opcode.variant & scalar_alu::kSccIsFlag) != 0) {
    write_scalar(scc, 0, terms().extract(result, 32, 1));
  } else if (has_immediate || (opcode.variant & scalar_alu::kSccIsNonzero) != 0) {
    write_scalar(scc, 0,
                 terms().is_nonzero(terms().extract(result, 0, destination.count > 1 ? 64 : 32)));
  }
}

/// `table` is as in simt::bitwise. Returns whether the result is nonzero.
Term WaveTerms::follow_bitwise(unsigned table, const Operand& a, const Operand& b,
                               std::span<const Operand> results) {
  // Every such function is an `and` or an `or` of its sources or their inverses, or an `xor`.
  const auto apply = [&](Term x, Term y, Term ones) {
    const auto inverted = [&](Term term, bool inverts) {
      return inverts ? terms().make(Operator::bit_xor, term, ones) : term;
    };
    const int rows = std::popcount(table);
    if (table == 3) return inverted(x, true);
    if (rows == 2) return inverted(terms().make(Operator::bit_xor, x, y), (table & 1) != 0);
    const auto row =
        static_cast<unsigned>(rows == 1 ? std::countr_zero(table) : 3 - std::countr_one(table));
    return terms().make(rows == 1 ? Operator::bit_and : Operator::bit_or,
                        inverted(x, (row & 2) == 0), inverted(y, (row & 1) == 0));
  };
  std::vector<Term> nonzero;
  for (unsigned dword = 0; dword < std::max<unsigned>(results.back().count, 1); ++dword) {
    const Term x = scalar(a, dword);
    const Term y = scalar(b, dword);
    Term word;
    if (masks_.is_packed(x) || masks_.is_packed(y)) {
      const LaneMasks::Bits left = masks_.unpack(x);
      const LaneMasks::Bits right = masks_.unpack(y);
      TermRow row =
          row_of(UINT32_MAX, [&](unsigned i) { return apply(left[i], right[i], explore::kTrue); });
      discard_masked(row, UINT32_MAX);
      LaneMasks::Bits bits;
      std::copy_n(row.begin(), bits.size(), bits.begin());
      word = masks_.pack(bits);
      nonzero.push_back(terms().any_of(bits));
    } else {
      word = apply(x, y, Term::literal(UINT32_MAX));
      nonzero.push_back(terms().is_nonzero(word));
    }
    for (const Operand& result : results) write_scalar(result, dword, word);
  }
  return terms().any_of(nonzero);
}

}  // namespace inflight::amdgpu
