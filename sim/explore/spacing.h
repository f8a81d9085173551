#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>
#include "explore/solver.h"
#include "op/footprint.h"

namespace inflight::explore {

/// The global accesses of one replay, for when their addresses follow an option. No two that are
/// apart can meet as long as the ends of all stay in their order.
class Spacing {
 public:
  /// `moving` is the part of the address that follows an option, and has the value `now`.
  void add(unsigned line, ByteRange bytes, bool writes, Term moving = kFalse,
           std::uint64_t now = 0);
  /// Tests, each with a line, of which one holds if the ends change their order.
  std::vector<std::pair<unsigned, Term>> reorderings(Terms& terms,
                                                     std::span<const Variable> variables) const;

 private:
  struct End {
    Address address = 0;
    bool begins = false;
    Term moving;
    Address rest = 0;
    unsigned line = 0;
  };
  struct Buffer {
    std::vector<End> ends;
    bool is_written = false;
    bool moves = false;
  };

  std::map<std::uint64_t, Buffer> buffers_;  // by region
};

}  // namespace inflight::explore
