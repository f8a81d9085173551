#pragma once

#include <string_view>
#include "explore/chooser.h"

namespace inflight::explore {

/// What every front end does for one wave in a replay of a search: it decides forks, follows terms
/// through memory, and reports the use of bytes that nothing wrote.
class Tracker {
 public:
  Tracker(Search& search, WaveIndex wave);

  Search& search() const { return search_; }
  Terms& terms() const { return search_.terms; }
  /// Call before each instruction. Throws GiveUp once the search's budget is spent.
  void step(unsigned line);
  /// Must see each of the wave's Ops.
  void add(const Op& op);

  // Forks, at the line of the latest step.

  /// The lanes among `candidates` whose term is nonzero. `stays_if` is as in Fork.
  std::uint64_t decide(std::span<const Term> lanes, std::uint64_t candidates,
                       std::optional<bool> stays_if = std::nullopt, std::uint32_t part = 0);
  bool decide(Term condition, std::optional<bool> stays_if = std::nullopt) {
    return decide({&condition, 1}, 1, stays_if) != 0;
  }
  void insist(Term test) { chooser_.insist(test); }
  /// Records a side that a plain replay would have guessed.
  void note_side(std::uint64_t lanes_taken) {
    search_.path().sides[line_][wave_].push_back(lanes_taken);
  }
  /// As in Chooser. `part` tells apart the operands of one line.
  std::optional<std::vector<std::uint64_t>> pin(std::span<const Term> row, std::uint32_t part = 0);

  /// A term that follows an option has turned out not to be exact.
  void fall_short_of_range() { search_.fall_short(line_, std::string(kNotFollowed)); }

  // Values.

  /// A term that equals no other.
  Term fresh() { return Term::opaque(mix(mix(wave_, line_), ++fresh_)); }
  /// Marks a term that this line has read, if it holds bytes that nothing wrote.
  Term read(Term term);
  /// The value reaches something that matters, such as "an address".
  void use(Term term, std::string_view what);
  TermMemory& memory(SpaceId space, std::optional<WorkgroupIndex> peer = std::nullopt);
  /// Stands for all of some bytes, as this line reads them.
  Term digest(const Footprint& bytes);
  /// Up to four bytes of global memory, whose address need not be known.
  Term load_global(Term address, unsigned size);
  /// Follows a write whose terms are not stored one by one. Unless it is a plain copy, its bytes
  /// become a run that begins with `made`.
  void write(const Transfer& transfer, Term made);
  /// For every write, once its terms are in memory.
  void describe(Transfer& transfer);
  /// Notes where a global access lies, of whose address `moving` is the part that follows options.
  void place(ByteRange bytes, bool writes, Term moving);

 private:
  /// Forks of one line that choose lanes take this many parts.
  static constexpr std::uint32_t kPartsOfFork = 4;

  Search& search_;
  Chooser chooser_;
  WaveIndex wave_;
  unsigned line_ = 0;
  std::uint64_t fresh_ = 0;
};

}  // namespace inflight::explore
