#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include "op/ids.h"

namespace inflight::explore {

constexpr std::uint64_t mix(std::uint64_t digest, std::uint64_t more) {
  // Both may be small numbers, so the first is spread before they meet.
  digest =
      (digest * 0xff51afd7ed558ccd ^ more ^ more >> 29) * 0x9e3779b97f4a7c15 + 0x2545f4914f6cdd1d;
  return (digest ^ digest >> 32) * 0xd6e8feb86659fd93;
}

constexpr std::uint64_t digest_of(std::string_view text) {
  std::uint64_t digest = 0;
  for (const char c : text) digest = mix(digest, static_cast<unsigned char>(c));
  return digest;
}

/// Names a 64-bit value by how it is computed, so equal terms are equal values. A term is a digest
/// of its operation and its operands, and so the same in every wave and in every replay.
class Term {
 public:
  /// What a term depends on, as bits.
  enum Source : std::uint8_t {
    kData = 1,    ///< Something that was not given.
    kOption = 2,  ///< An option that the search varies, and for which each replay has a value.
  };
  /// The mark of bytes that nothing wrote, until a read gives them its own number.
  static constexpr unsigned kNotYetRead = 63;

  /// No term at all.
  constexpr Term() = default;
  /// Of 63 bits at most, with its sign.
  static constexpr Term literal(std::uint64_t value) { return Term(value & ~kSymbolic); }
  /// A value about which nothing is known but that `digest` tells it from others.
  static Term opaque(std::uint64_t digest, unsigned width = 32, unsigned sources = kData) {
    std::uint64_t rank = kWidths.size() - 1;
    while (rank > 0 && kWidths[rank] < width) --rank;
    return Term(kSymbolic | std::uint64_t{sources} << kSourceShift | rank << kWidthShift |
                (mix(digest, 1) >> 13 | 1));
  }
  /// The word at address 0 of global memory, as the launch finds it.
  static Term first_word() { return Term((opaque(0).bits_ & ~kDigest) | kWord); }
  /// For a word that stands for a whole run of bytes, the word further on in that run.
  Term after(std::uint64_t bytes) const {
    if (bytes > kDigest / 2) return opaque(mix(id(), bytes / 256)).after(bytes % 256);
    return Term((bits_ & ~kDigest) | ((bits_ + bytes) & kDigest));
  }

  bool is_none() const { return bits_ == kSymbolic; }
  bool is_literal() const { return (bits_ & kSymbolic) == 0; }
  /// Of a literal.
  std::uint64_t value() const { return bits_ | bits_ >> 62 << 63; }
  unsigned sources() const { return is_literal() ? 0 : bits_ >> kSourceShift & 3; }
  bool follows_data() const { return (sources() & kData) != 0; }
  bool follows_option() const { return (sources() & kOption) != 0; }
  /// If not 0, it holds bytes that nothing wrote, and this numbers the read that brought them.
  unsigned unwritten() const { return is_literal() ? 0 : bits_ >> kUnwrittenShift & kNotYetRead; }
  Term with_unwritten(unsigned read) const {
    return is_literal() ? *this
                        : Term((bits_ & ~(std::uint64_t{kNotYetRead} << kUnwrittenShift)) |
                               std::uint64_t{read} << kUnwrittenShift);
  }
  /// Its value is less than 2 to this power.
  unsigned width() const {
    return is_literal() ? std::max<unsigned>(std::bit_width(value()), 1)
                        : kWidths[bits_ >> kWidthShift & 7];
  }
  /// If it is a word of global memory as the launch finds it, where that lies.
  std::optional<Address> word() const {
    return !is_literal() && (bits_ & kWord) != 0 ? std::optional(bits_ & kDigest) : std::nullopt;
  }
  std::uint64_t id() const { return with_unwritten(0).bits_; }
  bool operator==(const Term& other) const { return id() == other.id(); }
  /// Equal, and with the same mark.
  bool is(Term other) const { return bits_ == other.bits_; }

 private:
  static constexpr std::array<unsigned, 5> kWidths = {64, 32, 16, 8, 1};
  static constexpr std::uint64_t kSymbolic = std::uint64_t{1} << 63;
  static constexpr unsigned kSourceShift = 61;
  static constexpr unsigned kWidthShift = 58;
  static constexpr unsigned kUnwrittenShift = 52;
  static constexpr std::uint64_t kWord = std::uint64_t{1} << 51;
  static constexpr std::uint64_t kDigest = kWord - 1;

  explicit constexpr Term(std::uint64_t bits) : bits_(bits) {}

  std::uint64_t bits_ = kSymbolic;
};

constexpr Term kFalse = Term::literal(0);
constexpr Term kTrue = Term::literal(1);

/// Sums up the operands of a function that has no formula.
class Digest {
 public:
  explicit Digest(std::uint64_t meaning = 0) : digest_(meaning) {}

  Digest& add(Term operand) {
    digest_ = mix(digest_, operand.id());
    unwritten_ = std::max(unwritten_, operand.unwritten());
    sources_ |= operand.sources();
    return *this;
  }
  /// One of its results. Unless the replay `knows` that, it counts as data.
  Term result(std::uint64_t part = 0, bool knows = false) const {
    const bool is_lost = knows && (sources_ & Term::kOption) != 0;
    return Term::opaque(mix(digest_, part), 32, is_lost ? Term::kOption : Term::kData)
        .with_unwritten(unwritten_);
  }
  /// A term that stands for all the operands in another digest.
  Term summary() const { return Term::opaque(digest_, 32, sources_).with_unwritten(unwritten_); }

 private:
  std::uint64_t digest_;
  unsigned unwritten_ = 0;
  unsigned sources_ = 0;
};

/// Sums up the elements of a tile. Which results an element reaches is not followed, so the tile
/// counts as unwritten only if all of it is.
class TileDigest {
 public:
  void add(Term element) {
    digest_.add(element);
    unwritten_ = std::min(unwritten_, element.unwritten());
    is_empty_ = false;
  }
  Term summary() const { return digest_.summary().with_unwritten(is_empty_ ? 0 : unwritten_); }

 private:
  Digest digest_;
  unsigned unwritten_ = Term::kNotYetRead;
  bool is_empty_ = true;
};

}  // namespace inflight::explore
