#include "frontend/simt/lane_tracker.h"

#include "frontend/simt/arithmetic.h"

namespace inflight::simt {

using explore::kFalse;
using explore::kTrue;

LaneTracker::LaneTracker(Wave& wave, unsigned width, std::size_t vector_registers)
    : Tracker(*wave.launch().kernel.options().search, wave.index()),
      wave_(wave),
      width_(width),
      registers_(vector_registers * width),
      private_memory_(terms(), fresh()) {}

LaneMask LaneTracker::settle(TermRow tests, LaneMask lanes, const Scalar& value,
                             const Steering& steering) {
  const LaneMask unsure =
      wave_.inputs().has_placeholder(value.inputs) ? lanes : lanes & ~value.known;
  const LaneMask sure = lanes & ~unsure;
  for_each_lane(lanes, [&](unsigned lane) {
    if (has_lane(sure, lane) && !tests[lane].follows_option())
      tests[lane] = Term::literal(value.bits >> lane & 1);
    use(tests[lane], "a branch");
  });
  const LaneMask flip = steering.taken_if == true ? 0 : kAllTaken;
  const bool has_sides = unsure != 0 && steering.taken_if;

  LaneMask holding = 0;
  if (has_sides && wave_.is_chosen()) {
    holding = wave_.take_choice() ^ flip;
    std::vector<Term> chosen;
    for_each_lane(unsure, [&](unsigned lane) {
      chosen.push_back(has_lane(holding, lane) ? terms().is_nonzero(tests[lane])
                                               : terms().is_zero(tests[lane]));
    });
    insist(terms().all_of(chosen));
  } else {
    if (unsure != 0 && !wave_.launch().guesses.may_guess(value.inputs))
      wave_.give_up_for(value.inputs, "the branch");
    holding = decide(std::span(tests).first(width_), lanes, steering.stays_if, part_++);
    if (((holding ^ value.bits) & sure) != 0) fall_short_of_range();
  }
  if (const LaneMask taken = (holding ^ flip) & unsure; has_sides)
    note_side(taken == unsure ? kAllTaken : taken);
  return (holding & unsure) | (value.bits & sure);
}

TermRow LaneTracker::register_terms(unsigned number) const {
  return row_of(all_lanes(), [&](unsigned lane) {
    const Term term = registers_[std::size_t{number} * width_ + lane];
    return term.is_none() ? Term::opaque(explore::mix(explore::mix(wave_.index(), number), lane))
                          : term;
  });
}

void LaneTracker::set_register(unsigned number, LaneMask lanes, const TermRow& row) {
  for_each_lane(
      lanes, [&](unsigned lane) { registers_[std::size_t{number} * width_ + lane] = row[lane]; });
}

void LaneTracker::adopt(TermRow& row, const Lanes& seen, std::uint32_t mask) const {
  if (wave_.inputs().has_placeholder(seen.inputs)) return;
  for_each_lane(seen.known & all_lanes(), [&](unsigned lane) {
    if (!row[lane].follows_option()) row[lane] = Term::literal(seen.bits[lane] & mask);
  });
}

TermRow LaneTracker::map(Operator op, const TermRow& a, const TermRow& b, LaneMask lanes) {
  return row_of(lanes, [&](unsigned lane) { return terms().make(op, a[lane], b[lane]); });
}

TermRow LaneTracker::extract(const TermRow& row, unsigned offset, unsigned width, LaneMask lanes) {
  return row_of(lanes, [&](unsigned lane) { return terms().extract(row[lane], offset, width); });
}

TermRow LaneTracker::join(const TermRow& low, const TermRow& high, LaneMask lanes) {
  return row_of(lanes, [&](unsigned lane) { return terms().join(low[lane], high[lane]); });
}

TermRow LaneTracker::select(const TermRow& tests, const TermRow& yes, const TermRow& no,
                            LaneMask lanes) {
  TermRow row = row_of(lanes, [&](unsigned lane) {
    return terms().make(Operator::select, tests[lane], yes[lane], no[lane]);
  });
  LaneMask marked = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    marked |= LaneMask{row[lane].unwritten() != 0 && tests[lane].unwritten() == 0} << lane;
  });
  if (marked == 0) return row;
  const LaneMask chosen = decide(std::span(tests).first(width_), marked, std::nullopt, part_++);
  for_each_lane(marked,
                [&](unsigned lane) { row[lane] = has_lane(chosen, lane) ? yes[lane] : no[lane]; });
  return row;
}

TermRow LaneTracker::look_up(unsigned table, std::span<const TermRow, 3> sources, LaneMask lanes) {
  return row_of(lanes, [&](unsigned lane) {
    const auto source = [&](std::size_t i) { return explore::Symbol{&terms(), sources[i][lane]}; };
    return terms().extract(arithmetic::look_up(table, source(0), source(1), source(2)).term, 0, 32);
  });
}

TermRow LaneTracker::compute(const Arithmetic& function, const Meaning& meaning,
                             std::span<const TermRow> sources, LaneMask lanes) {
  std::array<Term, 3> latest;
  Term result;
  TermRow row = row_of(lanes, [&](unsigned lane) {
    std::array<Term, 3> in = {kFalse, kFalse, kFalse};
    for (std::size_t i = 0; i < function.sources; ++i) in[i] = sources[i][lane];
    if (!std::ranges::equal(std::exchange(latest, in), in, &Term::is))
      result = compute(function, meaning, in);
    return result;
  });
  discard_masked(row, lanes);
  return row;
}

Term LaneTracker::compute(const Arithmetic& function, const Meaning& meaning,
                          std::array<Term, 3> in) {
  if (std::ranges::all_of(in, &Term::is_literal))
    return terms().constant(function.once(in[0].value(), in[1].value(), in[2].value()));
  if (function.formula != nullptr) return function.formula(terms(), in);
  if (std::ranges::none_of(in, &Term::follows_data))
    return terms().call(function.once, meaning.digest, in);
  if (meaning.commutes && in[0].id() > in[1].id()) std::swap(in[0], in[1]);
  const Digest digest = Digest(meaning.digest).add(in[0]).add(in[1]).add(in[2]);
  return function.result_bytes == 8 ? terms().join(digest.result(0), digest.result(1))
                                    : digest.result();
}

void LaneTracker::discard_masked(TermRow& row, LaneMask lanes) {
  TermRow keeps;
  TermRow otherwise;
  LaneMask masked = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    const explore::Terms::Node* const node =
        row[lane].unwritten() != 0 ? terms().find(row[lane]) : nullptr;
    if (node == nullptr) return;
    const auto [a, b, unused] = node->operands;
    const Term mask = a.unwritten() == 0 ? a : b;
    const bool is_or = node->op == Operator::bit_or && row[lane].width() == 1;
    if (mask.unwritten() != 0 || mask.is_literal() || !(is_or || node->op == Operator::bit_and))
      return;
    keeps[lane] = is_or ? terms().is_zero(mask) : mask;
    otherwise[lane] = is_or ? kTrue : kFalse;
    masked |= LaneMask{1} << lane;
  });
  if (masked == 0) return;
  const TermRow chosen = select(keeps, row, otherwise, masked);
  for_each_lane(masked, [&](unsigned lane) { row[lane] = chosen[lane]; });
}

void LaneTracker::decide_selects(TermRow& row, LaneMask lanes) {
  constexpr unsigned kDeepest = 4;
  for (unsigned depth = 0; depth < kDeepest; ++depth) {
    std::array<TermRow, 3> operands;
    LaneMask selecting = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      const explore::Terms::Node* const node = terms().find(row[lane]);
      if (node == nullptr || node->op != Operator::select) return;
      for (std::size_t i = 0; i < operands.size(); ++i) operands[i][lane] = node->operands[i];
      selecting |= LaneMask{1} << lane;
    });
    if (selecting == 0) return;
    const LaneMask chosen =
        decide(std::span(operands[0]).first(width_), selecting, std::nullopt, part_++);
    for_each_lane(selecting, [&](unsigned lane) {
      row[lane] = operands[has_lane(chosen, lane) ? 1 : 2][lane];
    });
  }
}

std::optional<LaneBuffer> LaneTracker::shape(TermRow row, LaneMask lanes, const Lanes& seen) {
  const bool is_seen = (lanes & ~seen.known) == 0 && !wave_.inputs().has_placeholder(seen.inputs);
  for_each_lane(lanes, [&](unsigned lane) { use(row[lane], "an address"); });
  if (!is_seen && !wave_.launch().guesses.may_guess(seen.inputs)) return std::nullopt;
  decide_selects(row, lanes);

  std::vector<Term> open;
  for_each_lane(lanes, [&](unsigned lane) {
    if (!row[lane].is_literal() && (open.empty() || open.back() != row[lane]))
      open.push_back(row[lane]);
  });
  if (!open.empty() && !pin(open, part_++)) return std::nullopt;
  LaneBuffer values{};
  for_each_lane(lanes, [&](unsigned lane) {
    values[lane] = static_cast<std::uint32_t>(search().value_of(row[lane]));
    if (is_seen && values[lane] != seen.bits[lane]) fall_short_of_range();
  });
  return is_seen ? std::nullopt : std::optional(values);
}

TermRow LaneTracker::addresses_of(const LaneAccess& access) {
  return row_of(access.active, [&](unsigned lane) {
    return access.unknown != 0 && !access.is_upper_bound ? Term::opaque(lane)
                                                         : Term::literal(access.address[lane]);
  });
}

TermRow LaneTracker::load(explore::TermMemory* memory, const TermRow& addresses, LaneMask lanes,
                          unsigned offset, unsigned size) {
  return row_of(lanes, [&](unsigned lane) {
    if (memory == nullptr)
      return load_global(terms().make(Operator::add, addresses[lane], Term::literal(offset)), size);
    return addresses[lane].is_literal() ? read(memory->load(addresses[lane].value() + offset, size))
                                        : fresh();
  });
}

void LaneTracker::store(explore::TermMemory* memory, const TermRow& addresses, LaneMask lanes,
                        unsigned offset, unsigned size, const TermRow& data) {
  has_stored_ = true;
  for_each_lane(lanes, [&](unsigned lane) {
    const Term value = terms().extract(data[lane], 0, 8 * size);
    if (memory == nullptr) use(value, "global memory");
    if (addresses[lane].is_literal()) {
      (memory != nullptr ? *memory : search().path().global)
          .store(addresses[lane].value() + offset, size,
                 memory != nullptr ? value : value.with_unwritten(0));
    } else if (memory == &private_memory_) {
      private_memory_.reset(fresh());
    }
  });
}

void LaneTracker::note_global(const LaneAccess& access, const TermRow& addresses, bool writes) {
  for_each_lane(access.active, [&](unsigned lane) { use(addresses[lane], "an address"); });
  if (access.unknown != 0 || !search().watches_spacing) return;

  for_each_lane(access.active, [&](unsigned lane) {
    place({access.address[lane], access.address[lane] + access.size}, writes, addresses[lane]);
  });
}

void LaneTracker::begin_instruction() {
  step(wave_.site().line);
  part_ = 0;
  has_stored_ = false;
}

Term LaneTracker::sources_read() {
  Digest sources;
  wave_.queue_.for_each([&](const Op& op) {
    const auto* const transfer = std::get_if<Transfer>(&op.action);
    if (transfer == nullptr) return;
    if (transfer->atomicity != Transfer::Atomicity::plain) sources.add(fresh());
    sources.add(digest(transfer->atomicity == Transfer::Atomicity::plain ? transfer->source
                                                                         : transfer->destination));
  });
  return sources.summary();
}

void LaneTracker::end_instruction(Term operands, bool copies_straight) {
  if (wave_.queue_.empty()) return add(*wave_.usual_);
  wave_.queue_.for_each([&](Op& op) {
    if (auto* const transfer = std::get_if<Transfer>(&op.action);
        transfer != nullptr && !transfer->destination.empty()) {
      if (transfer->is_copy()) {
        write(*transfer,
              copies_straight ? Term() : Digest().add(digest(transfer->source)).result());
      } else if (!has_stored_ || transfer->destination.unknown != 0) {
        Digest made = Digest().add(operands).add(digest(transfer->source));
        if (transfer->atomicity != Transfer::Atomicity::plain)
          made.add(fresh()).add(digest(transfer->destination));
        write(*transfer, made.result());
      }
      describe(*transfer);
    }
    add(op);
  });
}

}  // namespace inflight::simt
