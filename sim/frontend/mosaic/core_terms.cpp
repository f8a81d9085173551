#include "frontend/mosaic/core_terms.h"

#include "frontend/mosaic/core.h"
#include "text/strings.h"

namespace inflight::mosaic {

using explore::Digest;
using explore::Operator;
using explore::Term;

CoreTerms::CoreTerms(Core& core, WaveIndex wave)
    : Tracker(*core.compiled().search, wave), core_(core) {}

Term CoreTerms::of(ValueId id) {
  const Value& value = core_[id];
  const bool is_known = value.scalar.unknown == 0 && !value.term.follows_option() &&
                        !core_.compiled().type(id).is_vector();
  return is_known
             ? terms().constant(zero_extended(value.scalar.bits, core_.compiled().type(id).bits))
             : value.term;
}

explore::Symbol CoreTerms::signed_of(ValueId value) {
  const unsigned bits = core_.compiled().type(value).bits;
  return bits < 64 ? explore::formula::sign_extend(symbol_of(value), bits) : symbol_of(value);
}

void CoreTerms::set(ValueId value, Term term) { core_[value].term = term; }

void CoreTerms::digest_results(const Operation& operation) {
  if (core_.compiled().type(operation.results.front()).is_memref()) {
    if (!operation.operands.empty())
      set(operation.results.front(), core_[operation.operand(0)].term);
    return;
  }
  std::uint64_t meaning = explore::digest_of(operation.name);
  for (const auto& [name, text] : operation.attributes)
    meaning = explore::mix(meaning, explore::digest_of(text));
  for (const std::string_view text : operation.literals)
    meaning = explore::mix(meaning, explore::digest_of(text));
  std::vector<Term> operands;
  operands.reserve(operation.operands.size());
  for (const ValueId value : operation.values()) operands.push_back(of(value));
  if (operation.name.starts_with("arith.") &&
      (contains(operation.name, "add") || contains(operation.name, "mul") ||
       contains(operation.name, "max") || contains(operation.name, "min")))
    std::ranges::sort(operands, {}, &Term::id);
  if (contains(operation.name, "prng") || operation.name == "tpu.sem_read")
    operands.push_back(fresh());

  Digest digest(meaning);
  for (const Term operand : operands) digest.add(operand);
  for (std::size_t i = 0; i < operation.results.size(); ++i) {
    const Value& result = core_[operation.results[i]];
    const Type& type = core_.compiled().type(operation.results[i]);
    Term term = digest.result(i, result.lanes || result.scalar.unknown == 0);
    if (!type.is_vector() && type.bits < 32) term = terms().extract(term, 0, type.bits);
    // These leave out some lanes, or keep some of another operand.
    const bool drops_lanes = contains(operation.name, "concat") ||
                             contains(operation.name, "insert") ||
                             contains(operation.name, "gather");
    set(operation.results[i], drops_lanes ? term.with_unwritten(0) : term);
  }
}

void CoreTerms::select(const Operation& operation) {
  const ValueId condition = operation.operand(0);
  const Term test = of(condition);
  const Term yes = of(operation.operand(1));
  const Term no = of(operation.operand(2));
  Term result = terms().make(Operator::select, test, yes, no);
  if (core_.compiled().type(condition).is_vector()) {
    const Scalar& alike = core_[condition].scalar;
    const unsigned unwritten = alike.unknown != 0 ? std::min(yes.unwritten(), no.unwritten())
                                                  : (alike.bits != 0 ? yes : no).unwritten();
    result = Digest()
                 .add(test)
                 .add(yes)
                 .add(no)
                 .result(0, core_[operation.result()].lanes != nullptr)
                 .with_unwritten(unwritten);
  } else if (result.unwritten() != 0 && test.unwritten() == 0) {
    result = decide(test) ? yes : no;
  }
  set(operation.result(), result);
}

bool CoreTerms::holds(Term test, std::optional<bool> seen, std::optional<bool> stays_if) {
  use(test, "a branch");
  if (seen && !test.follows_option()) return *seen;
  const bool side = decide(test, stays_if);
  if (seen && side != *seen) fall_short_of_range();
  return seen.value_or(side);
}

void CoreTerms::shape(ValueId id) {
  Value& value = core_[id];
  const Term term = of(id);
  const Type& type = core_.compiled().type(id);
  if (type.is_vector()) {
    use(term, "an address");
    if (term.follows_option()) fall_short_of_range();
    return;
  }
  if ((term.is_literal() && value.scalar.unknown == 0) || (value.scalar.unknown & kTiming) != 0)
    return;
  if (const auto bits = pin({&term, 1}, static_cast<std::uint32_t>(index_of(id))))
    value.scalar = {wrapped(bits->front(), type.bits)};
}

Term CoreTerms::shape_slice(const View& view, std::size_t axis, ValueId start, std::int64_t size) {
  using namespace explore::formula;
  const explore::Symbol first = signed_of(start);
  if (!view.buffer->is_global()) shape(start);
  use(first.term, "an address");
  if (!view.buffer->is_global() || first.term.sources() != Term::kOption) return explore::kFalse;
  const std::array<Term, 1> is_inside = {
      below(first, std::max<std::int64_t>(view.axes[axis].valid - size + 1, 0)).term};
  decide(is_inside, 1, std::nullopt, static_cast<std::uint32_t>(axis));
  return (first * (view.axes[axis].stride / 8)).term;
}

void CoreTerms::note_global(ValueId memref, const Footprint& bytes, bool writes) {
  if (bytes.space != SpaceId::global || bytes.empty() || bytes.unknown != 0 ||
      !search().watches_spacing)
    return;
  for (const ByteRange& run : bytes.shape->runs)
    place({bytes.base + run.begin, bytes.base + run.end}, writes, core_[memref].term);
}

void CoreTerms::load(ValueId result, const View& box, const Footprint& bytes,
                     std::span<const ValueId> indices) {
  const Type& type = core_.compiled().type(result);
  if (!type.is_vector() && bytes.unknown == 0 && bytes.bytes() > 0 && bytes.bytes() <= 4) {
    return set(result,
               read(memory(bytes.space).load(bytes.base, static_cast<unsigned>(bytes.bytes()))));
  }
  Digest read;
  read.add(digest(bytes.unknown == 0 ? bytes : core_.whole_buffer(*box.buffer, core_.id())));
  for (const ValueId index : indices)
    read.add(bytes.unknown != 0 || core_.compiled().type(index).is_vector() ? of(index)
                                                                            : explore::kFalse);
  if (box.unknown != 0 && std::ranges::none_of(indices, [&](ValueId index) {
        return core_[index].scalar.unknown != 0;
      }))
    read.add(fresh());
  set(result, read.result(0, core_[result].lanes != nullptr));
}

void CoreTerms::begin_output(const Footprint& bytes, bool is_given) {
  if (!bytes.empty())
    memory(bytes.space).fill(bytes, fresh().with_unwritten(is_given ? 0 : Term::kNotYetRead));
}

/// A kernel may leave part of an output unwritten, but not make it from such bytes.
void CoreTerms::write_back(const Transfer& transfer) {
  memory(transfer.source.space).for_each_term(transfer.source, [&](Term term) {
    if (term.unwritten() != Term::kNotYetRead) use(term, "global memory");
  });
  write(transfer, digest(transfer.source).with_unwritten(0));
}

void CoreTerms::will_store(ValueId value, bool is_whole) {
  const Type& type = core_.compiled().type(value);
  stores_word_ = !type.is_vector() && type.bytes() <= 4;
  stored_ = is_whole ? of(value) : fresh();
}

void CoreTerms::follow(Op& op) {
  add(op);
  auto* const transfer = std::get_if<Transfer>(&op.action);
  if (transfer == nullptr || transfer->destination.empty()) return;
  step(op.site->line);
  const Footprint& to = transfer->destination;
  const Term stored = std::exchange(stored_, {});
  if (transfer->extends) return;
  if (std::ranges::count(core_.compiled().windows, op.site, &Window::start_site) > 0 &&
      to.space == SpaceId::global) {
    write_back(*transfer);
  } else if (stored.is_none()) {
    write(*transfer, contains(op.site->mnemonic, "indirect") ? fresh() : Term());
  } else if (stores_word_ && to.unknown == 0) {
    memory(to.space).store(to.base, static_cast<unsigned>(to.bytes()), stored);
  } else {
    write(*transfer, Digest().add(stored).result(0, true));
  }
  describe(*transfer);
}

}  // namespace inflight::mosaic
