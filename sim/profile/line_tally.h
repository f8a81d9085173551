#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "config/machine.h"
#include "op/op.h"

namespace inflight::profile {

/// How often each line ran, and which transfers each wait is for.
class LineTally {
 public:
  struct Line {
    std::uint64_t hits = 0;
    Cycle issue_cycles = 0;
  };

  /// Only waves below `followed` are followed from transfer to wait; all are counted.
  LineTally(const Machine& machine, unsigned line_count, std::uint32_t waves_per_workgroup,
            WaveIndex followed)
      : machine_(machine),
        waves_per_workgroup_(waves_per_workgroup),
        followed_(followed),
        lines_(line_count + 1) {}

  void add(WaveIndex wave, const Op& op);

  /// By line number.
  const std::vector<Line>& lines() const { return lines_; }
  /// For the line of each wait, those of the transfers that it sees complete.
  const std::map<unsigned, std::set<unsigned>>& guarded() const { return guarded_; }

 private:
  using Lines = std::set<unsigned>;
  struct Counter {
    std::deque<Lines> outstanding;  // oldest first
    Lines open_group;
  };
  /// A semaphore or a barrier: whether it is a barrier, its workgroup, and its number.
  using Payee = std::tuple<bool, WorkgroupIndex, std::uint64_t>;

  void follow(WaveIndex wave, unsigned line, const Transfer& transfer);
  void follow(WaveIndex wave, unsigned line, const Commit& commit);
  void follow(WaveIndex wave, unsigned line, const Wait& wait);
  void follow(WaveIndex wave, unsigned line, const AwaitValue& await);
  void follow(WaveIndex wave, unsigned line, const AwaitPhase& await);
  void push(WaveIndex wave, CounterId counter, Lines lines);
  void link(unsigned line, const Payee& payee);

  const Machine& machine_;
  std::uint32_t waves_per_workgroup_;
  WaveIndex followed_;
  std::vector<Line> lines_;
  std::map<std::pair<WaveIndex, CounterId>, Counter> counters_;
  std::map<Payee, Lines> payers_;
  std::map<unsigned, Lines> guarded_;
};

}  // namespace inflight::profile
