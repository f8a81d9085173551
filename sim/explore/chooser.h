#pragma once

#include <span>
#include <vector>
#include "explore/search.h"

namespace inflight::explore {

constexpr std::string_view kNotFollowed = "this depends on the range in a way that is not followed";

/// Decides for one wave whatever depends on a term, and leaves the other ways to later replays.
class Chooser {
 public:
  Chooser(Search& search, WaveIndex wave);

  /// Whether `condition` is nonzero in this replay.
  bool decide(const Fork& fork, Term condition);
  /// The lanes among `candidates` whose term is nonzero. The fork's sides are some lanes and none.
  std::uint64_t decide_lanes(const Fork& fork, std::span<const Term> lanes,
                             std::uint64_t candidates);
  /// Makes a test hold if it can, since the user has said that it does.
  void insist(Term test);
  /// The values of terms that shape an Op, such as on-chip addresses. Other replays try others.
  /// Nothing if they follow data that can take many values.
  std::optional<std::vector<std::uint64_t>> pin(const Fork& fork, std::span<const Term> row);

  Trail& trail() const { return trail_; }
  /// The wave's number in its workgroup.
  std::uint32_t number() const { return number_; }

 private:
  /// A loop whose state has not repeated after this many trips is taken never to repeat.
  static constexpr std::uint32_t kMaxTrips = 256;
  /// The most values that an address or an index may take in one state.
  static constexpr std::size_t kMaxValues = 64;

  /// What taking one side would do.
  struct Side {
    Term test;
    Aims aims;
    std::uint64_t spare_aim = 0;
  };

  bool wants_other(const Fork& fork, bool side, const Side& own, const Side& other);
  void leave(const Fork& fork, bool side, const Side& other);
  std::uint64_t some_lanes(const Fork& fork, std::span<const Term> tests, std::uint64_t candidates);
  bool is_only_shifted(std::uint64_t state, std::vector<std::uint64_t> values);
  void pin_calls(const Fork& fork, Term term);
  Conditions& conditions() const { return *search_.path().conditions; }

  Search& search_;
  Terms& terms_;
  Frontier& frontier_;
  Trail& trail_;
  std::uint32_t number_;
};

}  // namespace inflight::explore
