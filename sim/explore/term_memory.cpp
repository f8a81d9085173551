#include "explore/term_memory.h"

namespace inflight::explore {

TermMemory::Page& TermMemory::page_at(Address address) {
  const Address start = address - address % kPageSize;
  if (latest_.second != nullptr && latest_.first == start) return *latest_.second;
  const auto [entry, is_new] = pages_.try_emplace(start / kPageSize);
  latest_ = {start, &entry->second};
  if (!is_new) return entry->second;
  entry->second.origin = origin_.after(start);
  if (given_ == nullptr || !given_->may_hold(start, start + kPageSize)) return entry->second;
  for (Address at = start; at < start + kPageSize;) {
    const unsigned size = at % 4 == 0 && given_->load(at, 4).known ? 4 : 1;
    // A value that is known and yet has inputs was made up.
    if (const state::Datum datum = given_->load(at, size);
        datum.known && (size == 1 || datum.inputs == 0))
      store(at, size, Term::literal(datum.bits));
    at += size;
  }
  return entry->second;
}

Term& TermMemory::word_in(Page& page, Address address) {
  if (!page.words) {
    page.words = std::make_unique<std::array<Term, kPageSize / 4>>();
    for (Address i = 0; i < kPageSize / 4; ++i) (*page.words)[i] = page.origin.after(4 * i);
  }
  return (*page.words)[address % kPageSize / 4];
}

Term TermMemory::load(Address address, unsigned size) {
  Term value = kFalse;
  for (unsigned done = 0; done < size;) {
    const Address word = (address + done) & ~Address{3};
    const unsigned first = (address + done) % 4;
    Page& page = page_at(word);
    const bool is_split = (page.split >> word % kPageSize / 4 & 1) != 0;
    const unsigned count = is_split ? 1 : std::min(size - done, 4 - first);
    const Term part = is_split ? bytes_.at(word)[first]
                               : terms_.extract(page.words ? word_in(page, word)
                                                           : page.origin.after(word % kPageSize),
                                                8 * first, 8 * count);
    value = done == 0 ? part
                      : terms_.make(Operator::bit_or, value,
                                    terms_.make(Operator::shift_left, part,
                                                Term::literal(std::uint64_t{8} * done)));
    done += count;
  }
  return value;
}

std::uint64_t TermMemory::id_of_byte(Address address) {
  Page& page = page_at(address);
  if ((page.split >> address % kPageSize / 4 & 1) != 0) return load(address, 1).id();
  const Term word = word_in(page, address);
  return word.is_literal() ? load(address, 1).id() : mix(word.id(), address % 4);
}

void TermMemory::store(Address address, unsigned size, Term value) {
  for (unsigned done = 0; done < size; ++done) {
    const Address word = (address + done) & ~Address{3};
    const std::uint64_t bit = std::uint64_t{1} << word % kPageSize / 4;
    Page& page = page_at(word);
    Term& whole = word_in(page, word);
    if (size == 4 && word == address) {
      whole = value;
      page.split &= ~bit;
      return;
    }
    std::array<Term, 4>& bytes = bytes_[word];
    for (unsigned i = 0; i < 4 && (page.split & bit) == 0; ++i)
      bytes[i] = terms_.extract(whole, 8 * i, 8);
    page.split |= bit;
    bytes[(address + done) % 4] = terms_.extract(value, 8 * done, 8);
  }
}

TermMemory::Piece TermMemory::piece_at(Address address, std::uint64_t most) {
  if (address % kPageSize == 0 && most >= kPageSize) {
    if (const Page& page = page_at(address); !page.words) return {page.origin, kPageSize};
  }
  const auto size = static_cast<unsigned>(std::min(most, 4 - address % 4));
  return {load(address, size), size};
}

void TermMemory::put(Address address, const Piece& piece) {
  if (piece.size < kPageSize) return store(address, piece.size, piece.term);
  if (address % kPageSize == 0) {
    page_at(address) = {piece.term};
    return;
  }
  for (Address i = 0; i < kPageSize; i += 4) store(address + i, 4, piece.term.after(i));
}

void TermMemory::fill(const Footprint& bytes, Term origin) {
  for (const ByteRange& run : bytes.shape->runs) {
    for (Address at = run.begin; at < run.end;) {
      const Address address = bytes.base + at;
      const auto size = static_cast<unsigned>(address % kPageSize == 0 && run.end - at >= kPageSize
                                                  ? kPageSize
                                                  : std::min(run.end - at, 4 - address % 4));
      put(address, {origin.after(at), size});
      at += size;
    }
  }
}

void TermMemory::copy(TermMemory& source, const Footprint& from, const Footprint& to) {
  auto written = to.shape->runs.begin();
  std::uint64_t filled = 0;
  for (const ByteRange& read : from.shape->runs) {
    for (Address next = read.begin; next < read.end;) {
      const Piece piece =
          source.piece_at(from.base + next, std::min(read.end - next, written->size() - filled));
      put(to.base + written->begin + filled, piece);
      next += piece.size;
      filled += piece.size;
      if (filled < written->size()) continue;
      ++written;
      filled = 0;
    }
  }
}

void TermMemory::reset(Term origin) {
  origin_ = origin;
  given_ = nullptr;
  pages_.clear();
  latest_.second = nullptr;
}

}  // namespace inflight::explore
