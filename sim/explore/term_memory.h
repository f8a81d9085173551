#pragma once

#include <array>
#include <boost/unordered_map.hpp>
#include <memory>
#include "explore/terms.h"
#include "op/footprint.h"
#include "state/known_memory.h"

namespace inflight::explore {

/// The terms of the bytes of one memory.
class TermMemory {
 public:
  /// It starts as the run that begins with `origin`, but for the bytes that `given` knows.
  TermMemory(Terms& terms, Term origin, const state::KnownMemory* given = nullptr)
      : terms_(terms), origin_(origin), given_(given) {}

  /// Of up to four bytes.
  Term load(Address address, unsigned size);
  void store(Address address, unsigned size, Term value);
  /// Equal for bytes that are equal, without making a term for each.
  std::uint64_t id_of_byte(Address address);
  /// The bytes become the run that begins with `origin`.
  void fill(const Footprint& bytes, Term origin);
  /// The n-th byte of `from` in `source` becomes the n-th byte of `to`. They have the same size.
  void copy(TermMemory& source, const Footprint& from, const Footprint& to);
  /// Calls `visit` with terms that together stand for the bytes.
  template <typename Visit>
  void for_each_term(const Footprint& bytes, const Visit& visit) {
    for (const ByteRange& run : bytes.shape->runs) {
      for (Address at = bytes.base + run.begin, end = bytes.base + run.end; at < end;) {
        const Piece piece = piece_at(at, end - at);
        visit(piece.term);
        at += piece.size;
      }
    }
  }
  /// Every byte becomes part of the run that begins with `origin`.
  void reset(Term origin);

 private:
  static constexpr Address kPageSize = 256;

  /// Tiles are large and move whole, so a page spells out its words only once they part ways.
  struct Page {
    Term origin;
    std::unique_ptr<std::array<Term, kPageSize / 4>> words;
    std::uint64_t split = 0;  ///< The words that are in `bytes_` instead.
  };
  /// A whole page, by its origin, or else up to one word.
  struct Piece {
    Term term;
    unsigned size = 0;
  };

  Page& page_at(Address address);
  static Term& word_in(Page& page, Address address);
  Piece piece_at(Address address, std::uint64_t most);
  void put(Address address, const Piece& piece);

  Terms& terms_;
  Term origin_;
  const state::KnownMemory* given_;
  boost::unordered_map<Address, Page> pages_;  // by page number
  std::pair<Address, Page*> latest_ = {0, nullptr};
  boost::unordered_map<Address, std::array<Term, 4>> bytes_;  // by word
};

}  // namespace inflight::explore
