#include "frontend/ptx/terms/warp_terms.h"

#include "frontend/ptx/exec/warp.h"
#include "text/strings.h"

namespace inflight::ptx {

WarpTerms::WarpTerms(Warp& warp)
    : LaneTracker(warp, kLanes, warp.kernel().launch().register_limit), warp_(warp) {}

std::optional<LaneMask> WarpTerms::begin(const Instruction& instruction, LaneMask lanes) {
  begin_instruction();
  terms().is_bulk = true;
  name_ = instruction.site.mnemonic.substr(0, instruction.site.mnemonic.find('.'));
  lanes_ = lanes;
  guard_.reset();
  if (!instruction.guard.is(Operand::Kind::reg)) return std::nullopt;

  const TermRow tests = word_of(instruction.guard);
  const Scalar value = warp_.registers.read_predicate(instruction.guard, lanes);
  const bool is_global = instruction.space == Space::global && instruction.role != simt::Role::copy;
  const bool only_fills =
      instruction.is_pure || (is_global && name_ == "ld" && !instruction.is_atomic);
  const bool is_open =
      !warp_.certain(value, lanes) && !warp_.launch().guesses.may_guess(value.inputs);
  if (only_fills || (is_global && is_open)) {
    guard_ = tests;
    return std::nullopt;
  }
  Steering steering{is_global ? std::nullopt : std::optional(instruction.flow != Flow::next)};
  if (instruction.flow != Flow::next &&
      !std::ranges::all_of(std::span(tests).first(kLanes), &Term::is_literal))
    steering.stays_if = warp_.launch().guesses.stays_if_taken(warp_.place());
  return lanes_ = settle(tests, lanes, value, steering);
}

void WarpTerms::execute(const Instruction& instruction) {
  if (guard_) {
    for_each_lane(lanes_, [&](unsigned lane) {
      lanes_ &= ~(LaneMask{(*guard_)[lane] == explore::kFalse} << lane);
    });
  }
  std::optional<Digests> digests;
  if (lanes_ != 0) {
    shape_operands(instruction);
    const bool is_followed =
        follow_access(instruction) || (instruction.is_pure && follow_pure(instruction));
    if (!is_followed && (instruction.writes_first_operand || instruction.role != simt::Role::quiet))
      digests = digest_operands(instruction);
  }
  commit();
  warp_.interpret();
  if (digests && instruction.writes_first_operand) write_opaque(instruction, *digests);
  commit();
  end_instruction(digests ? digests->front().summary() : explore::kFalse, !instruction.has.tensor);
}

TermRow WarpTerms::word_of(const Operand& operand, unsigned word) {
  TermRow row =
      word < operand.words ? register_terms(operand.word + word) : uniform(explore::kFalse);
  Row spare;
  adopt(row, warp_.registers.read(operand, word, kAllLanes, spare));
  if (!operand.is_predicate) return row;
  return row_of(kAllLanes, [&](unsigned lane) {
    return operand.negated ? terms().is_zero(row[lane]) : terms().is_nonzero(row[lane]);
  });
}

TermRow WarpTerms::value_of(const Operand& operand) {
  return operand.words == 1 ? word_of(operand)
                            : join(word_of(operand), word_of(operand, 1), kAllLanes);
}

void WarpTerms::write_word(const Operand& operand, unsigned word, const TermRow& row,
                           LaneMask lanes) {
  if (word >= operand.words) return;
  writes_.push_back({operand.word + word, lanes,
                     guard_ ? select(*guard_, row, word_of(operand, word), lanes) : row});
}

void WarpTerms::write_value(const Operand& operand, const TermRow& row) {
  for (unsigned word = 0; word < std::min<unsigned>(operand.words, 2); ++word)
    write_word(operand, word, extract(row, 32 * word, 32, lanes_), lanes_);
}

void WarpTerms::commit() {
  for (const auto& [word, lanes, row] : writes_) set_register(word, lanes, row);
  writes_.clear();
}

WarpTerms::Digests WarpTerms::digest_operands(const Instruction& instruction) {
  const bool is_lanewise = instruction.is_pure && !is_one_of(name_, {"mma", "match", "redux",
                                                                     "movmatrix", "shfl", "vote"});
  Digest whole(explore::digest_of(instruction.site.mnemonic));
  std::vector<TermRow> rows;
  for (std::size_t i = instruction.writes_first_operand && instruction.accumulators.empty() ? 1 : 0;
       i < instruction.operands.size(); ++i) {
    explore::TileDigest tile;
    const auto add = [&](const Operand& source) {
      const TermRow row = value_of(source);
      is_lanewise ? rows.push_back(row)
                  : for_each_lane(lanes_, [&](unsigned lane) { tile.add(row[lane]); });
    };
    instruction[i].is(Operand::Kind::immediate) ? add(instruction[i])
                                                : for_each_register(instruction[i], add);
    // What has been read is in the digest of the memory, wherever it lay.
    if (!instruction[i].is(Operand::Kind::address)) whole.add(tile.summary());
  }
  const bool commutes = rows.size() > 1 && is_one_of(name_, {"add", "mul", "fma", "min", "max"});
  const bool is_shared = name_ == "redux";
  Digests digests;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    digests[lane] = is_lanewise || is_shared ? whole : Digest(whole).add(Term::literal(lane));
    if (commutes && rows[0][lane].id() > rows[1][lane].id())
      std::swap(rows[0][lane], rows[1][lane]);
    for (const TermRow& row : rows) digests[lane].add(row[lane]);
  }
  return digests;
}

void WarpTerms::write_opaque(const Instruction& instruction, const Digests& digests) {
  // A reduction at a barrier gives every warp of the workgroup the same.
  const Term memory =
      instruction.has.red
          ? Term::opaque(explore::mix(explore::mix(warp_.workgroup().index, instruction.line()),
                                      ++reductions_))
          : sources_read();
  std::uint64_t place = 0;
  for_each_register(instruction[0], [&](const Operand& result) {
    for (unsigned word = 0; word < result.words; ++word, ++place) {
      Row spare;
      const LaneMask known = warp_.registers.read(result, word, lanes_, spare).known;
      const TermRow row = row_of(lanes_, [&](unsigned lane) {
        const Term term = Digest(instruction.has.red ? Digest() : digests[lane])
                              .add(memory)
                              .result(place, has_lane(known, lane));
        return result.is_predicate ? terms().extract(term, 0, 1) : term;
      });
      write_word(result, word, row, lanes_);
    }
  });
}

}  // namespace inflight::ptx
