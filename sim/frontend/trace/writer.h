#pragma once

#include <string>

#include <set>
#include "frontend/trace/spelling.h"

namespace inflight::trace {

/// Writes the Ops of one pass over any program as a trace that replays to the same cycles and
/// verdict.
class Writer {
 public:
  static constexpr std::uint64_t kMaxOps = 1'000'000;

  Writer(const Program& program, const Machine& machine)
      : program_(program), machine_(machine), spelling_(program, machine) {}

  /// Throws InputError if the trace grows too long to be read back.
  void add(WaveIndex wave, const Op& op);
  /// Records a reason, outside the Ops, why the verdict cannot be "clean".
  void mark_incomplete(std::string_view reason);
  /// Says, before any Op is added, that the writes at these lines agree wherever they race.
  void mark_equal(std::set<unsigned> lines) { equal_lines_ = std::move(lines); }
  /// What the waves did depended on this.
  void mark_schedule(Schedule schedule);
  std::string text() const;

 private:
  struct WaveText {
    std::string lines;
    bool ended = false;
  };

  std::string header() const;
  std::string indent() const;

  const Program& program_;
  const Machine& machine_;
  Spelling spelling_;
  std::map<WaveIndex, WaveText> waves_;
  std::string remarks_;
  std::set<unsigned> equal_lines_;
  std::uint64_t ops_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace inflight::trace
