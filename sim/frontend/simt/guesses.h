#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <set>
#include "frontend/simt/flow_graph.h"
#include "frontend/simt/inputs.h"
#include "op/program.h"

namespace inflight::simt {

/// Decides branches on loaded data, and remembers what each guess may have hidden.
class Guesses {
 public:
  /// An instruction. If it is a conditional branch, its first successor is the fall-through.
  struct Place {
    const FlowGraph& graph;
    std::uint32_t node = 0;
    /// The number of the function's first instruction in the whole program.
    std::uint32_t first = 0;
  };

  /// How often one wave has been kept in each loop, by line. Waves count apart, so that they all
  /// make the same trips.
  using Trips = std::map<unsigned, std::uint32_t>;

  /// With `assumes`, whatever no number given as an option would settle is guessed, and a wave
  /// leaves such a loop after a few trips.
  Guesses(const Inputs& inputs, bool assumes) : inputs_(inputs), assumes_(assumes) {}

  /// Whether a branch is taken. With `leaning`, a lane mask has been guessed already, and only
  /// loops are left to judge. Throws GiveUp if it must not be guessed.
  bool decide(const Place& branch, InputSet unknown, std::optional<bool> leaning, Trips& trips);
  /// Whether lanes whose condition is unknown are switched off; as for `decide`.
  bool decide_lanes(unsigned line, InputSet unknown, Trips& trips);
  /// The branch went this way only because of an earlier guess.
  void follow(const Place& branch, bool taken, InputSet unknown);

  void copy_reached(std::uint32_t instruction) {
    if (instruction >= reached_.size()) reached_.resize(instruction + 1);
    reached_[instruction] = true;
  }
  /// A guess left a copy with no lanes.
  void copy_emptied(std::uint32_t instruction, unsigned line, InputSet unknown) {
    suspects_[{instruction, line}] |= unknown;
  }

  /// The user has decided a line.
  void note_choice(unsigned line) { choices_.insert(line); }
  bool may_guess(InputSet unknown) const {
    if ((unknown & Inputs::kRacing) != 0) return false;
    return assumes_ ? !inputs_.are_numbers(unknown) : inputs_.has_data(unknown);
  }
  /// If the branch can leave a loop, whether it stays by being taken.
  std::optional<bool> stays_if_taken(const Place& branch) {
    const int way = seen(branch).fork.stays_in_loop;
    return way < 0 ? std::nullopt : std::optional(way == 1);
  }
  /// Of the lines that have been guessed.
  std::size_t count() const { return assumptions_.size(); }

  std::vector<Remark> with_remarks(std::vector<Remark> all) const;

 private:
  /// After this many guesses to stay in one loop, its other exits evidently do not end it.
  static constexpr std::uint32_t kMaxGuessedTrips = 1 << 20;
  static constexpr std::uint32_t kAssumedTrips = 4;
  /// A lane mask may guard a loop's body or end the loop, and only a long run suggests the latter.
  static constexpr std::uint32_t kAssumedLaneTrips = 256;
  struct Seen {
    FlowGraph::Fork fork;
    bool works_if_taken = false;
    std::uint32_t guessed_trips = 0;
    std::array<bool, 2> followed{};
  };

  Seen& seen(const Place& branch);

  const Inputs& inputs_;

  bool assumes_;
  std::map<std::uint32_t, Seen> seen_;
  std::map<unsigned, std::string> assumptions_;
  std::map<std::pair<std::uint32_t, unsigned>, InputSet> suspects_;  // by instruction and line
  std::vector<bool> reached_;
  std::set<unsigned> choices_;
};

}  // namespace inflight::simt
