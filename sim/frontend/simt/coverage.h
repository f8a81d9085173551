#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "op/program.h"

namespace inflight::simt {

/// The waits, and the ways out of branches, that some wave has come to. Instructions go by number.
class Coverage {
 public:
  explicit Coverage(std::size_t instructions) : ways_(instructions) {}

  void reach_wait(std::size_t number) { reach(number, Waypoint::Kind::wait); }
  void reach_branch(std::size_t number, bool taken) {
    reach(number, taken ? Waypoint::Kind::taken : Waypoint::Kind::not_taken);
  }
  std::size_t count() const { return count_; }
  bool has_any(std::ptrdiff_t begin, std::ptrdiff_t end) const {
    return std::any_of(ways_.begin() + begin, ways_.begin() + end, std::identity());
  }

  void list(std::size_t number, unsigned line, bool waits, bool branches,
            std::vector<Waypoint>& all) const {
    for (const auto kind :
         {Waypoint::Kind::wait, Waypoint::Kind::taken, Waypoint::Kind::not_taken}) {
      if (kind == Waypoint::Kind::wait ? waits : branches)
        all.push_back({line, kind, (ways_[number] >> index_of(kind) & 1) != 0});
    }
  }

 private:
  void reach(std::size_t number, Waypoint::Kind kind) {
    const auto bit = static_cast<std::uint8_t>(1U << index_of(kind));
    if ((ways_[number] & bit) != 0) [[likely]]
      return;
    ways_[number] |= bit;
    ++count_;
  }

  std::vector<std::uint8_t> ways_;
  std::size_t count_ = 0;
};

}  // namespace inflight::simt
