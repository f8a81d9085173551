#include "frontend/ptx/exec/warp.h"
#include "frontend/ptx/terms/warp_terms.h"
#include "frontend/simt/arithmetic.h"
#include "text/strings.h"

namespace inflight::ptx {

bool WarpTerms::follow_pure(const Instruction& instruction) {
  // Such an address says whose it is, and the interpreter knows it.
  if (instruction.takes_shared_address || instruction.run == run_opaque) return false;
  if (instruction.arithmetic.once != nullptr && instruction.size == 0) {
    follow_function(instruction);
    return true;
  }
  if (name_ == "lop3") {
    const std::array sources = {word_of(instruction[1]), word_of(instruction[2]),
                                word_of(instruction[3])};
    write_value(instruction[0],
                look_up(static_cast<unsigned>(instruction[4].value), sources, lanes_));
    return true;
  }
  if (name_ == "cvt") return follow_conversion(instruction);
  if (name_ == "shfl") return follow_shuffle(instruction);
  return name_ == "vote" ? follow_vote(instruction) : follow_move(instruction);
}

void WarpTerms::follow_function(const Instruction& instruction) {
  const simt::Arithmetic& function = instruction.arithmetic;
  std::array<TermRow, 3> sources;
  for (unsigned i = 0; i < function.sources; ++i)
    sources[i] =
        function.source_bytes[i] == 8 ? value_of(instruction[i + 1]) : word_of(instruction[i + 1]);
  if (name_ == "selp")
    return write_value(instruction[0], select(sources[2], sources[0], sources[1], lanes_));
  const simt::Meaning meaning{explore::digest_of(instruction.site.mnemonic),
                              is_one_of(name_, {"add", "mul", "fma", "min", "max"})};
  const TermRow result = compute(function, meaning, sources, lanes_);
  if (name_ != "setp") return write_value(instruction[0], result);

  const auto write = [&](const Operand& destination, TermRow holds) {
    if (instruction.operands.size() > 3) {
      const int rows = std::popcount(instruction.truth_table);
      holds = map(rows == 1   ? Operator::bit_and
                  : rows == 3 ? Operator::bit_or
                              : Operator::bit_xor,
                  holds, word_of(instruction[3]), lanes_);
      discard_masked(holds, lanes_);
    }
    write_value(destination, holds);
  };
  if (!instruction[0].is(Operand::Kind::pair)) return write(instruction[0], result);
  write(instruction[0].parts[0], result);
  write(instruction[0].parts[1], map(Operator::bit_xor, result, uniform(explore::kTrue), lanes_));
}

bool WarpTerms::follow_move(const Instruction& instruction) {
  if (name_ != "mov" && name_ != "cvta") return false;
  const Operand& to = instruction[0];
  const Operand& from = instruction[1];
  if (to.parts.empty() && from.parts.empty()) {
    for (unsigned word = 0; word < to.words; ++word)
      write_word(to, word, word_of(from, word), lanes_);
    return true;
  }

  const bool unpacks = !to.parts.empty();
  const unsigned bits = std::min(8 * instruction.size, 32U);
  std::vector<TermRow> packed(to.words, uniform(explore::kFalse));
  unsigned offset = 0;
  for (const Operand& piece : (unpacks ? to : from).parts) {
    for (unsigned word = 0; 4 * word < instruction.size; ++word, offset += bits) {
      if (unpacks) {
        write_word(piece, word, extract(word_of(from, offset / 32), offset % 32, bits, lanes_),
                   lanes_);
      } else if (offset / 32 < packed.size()) {
        const TermRow placed =
            map(Operator::shift_left, extract(word_of(piece, word), 0, bits, lanes_),
                uniform(Term::literal(offset % 32)), lanes_);
        packed[offset / 32] = map(Operator::bit_or, packed[offset / 32], placed, lanes_);
      }
    }
  }
  for (unsigned word = 0; word < packed.size(); ++word) write_word(to, word, packed[word], lanes_);
  return true;
}

bool WarpTerms::follow_conversion(const Instruction& instruction) {
  const Conversion& types = instruction.conversion;
  if (types.from.kind == 'f' || types.to.kind == 'f') return false;
  TermRow row = value_of(instruction[1]);
  for (const Conversion::Type type : {types.from, types.to}) {
    row = extract(row, 0, 8U * type.bytes, lanes_);
    if (type.kind == 's' && type.bytes < 8)
      row = map(Operator::sign_extend, row, uniform(Term::literal(8UL * type.bytes)), lanes_);
  }
  write_value(instruction[0], row);
  return true;
}

bool WarpTerms::follow_shuffle(const Instruction& instruction) {
  const TermRow data = word_of(instruction[1]);
  const TermRow steps = word_of(instruction[2]);
  const TermRow bounds = word_of(instruction[3]);
  bool is_followed = true;
  TermRow is_in_range;
  const TermRow row = row_of(lanes_, [&](unsigned lane) {
    is_followed = is_followed && steps[lane].is_literal() && bounds[lane].is_literal();
    const std::optional<unsigned> source =
        shuffle_source(instruction, lane, steps[lane].value(), bounds[lane].value());
    is_in_range[lane] = source ? explore::kTrue : explore::kFalse;
    return data[source.value_or(lane)];
  });
  if (!is_followed) return false;
  const Operand& result = instruction[0];
  write_value(result.parts.empty() ? result : result.parts[0], row);
  if (!result.parts.empty()) write_value(result.parts[1], is_in_range);
  return true;
}

bool WarpTerms::follow_vote(const Instruction& instruction) {
  const TermRow votes = word_of(instruction[1]);
  std::vector<Term> cast;
  Term ballot = explore::kFalse;
  const std::string_view opcode = instruction.site.mnemonic;
  for_each_lane(lanes_, [&](unsigned lane) {
    cast.push_back(votes[lane]);
    if (contains(opcode, ".ballot"))
      ballot = terms().make(Operator::bit_or, ballot,
                            terms().make(Operator::shift_left, votes[lane], Term::literal(lane)));
  });
  const Term any = terms().any_of(cast);
  const Term all = terms().all_of(cast);
  write_value(instruction[0],
              uniform(contains(opcode, ".ballot") ? ballot
                      : contains(opcode, ".any")  ? any
                      : contains(opcode, ".all")  ? all
                                                  : terms().make(Operator::equal, any, all)));
  return true;
}

}  // namespace inflight::ptx
