#pragma once

#include <functional>
#include <map>

#include "check/result.h"

/// The findings with which a pass stops before every wave has ended.
namespace inflight::check {

Finding circling_loop(unsigned line);
Finding instruction_limit_reached(unsigned line, std::uint64_t limit);
Finding signal_limit_reached(unsigned line);
Finding finding_limit_reached(unsigned line, std::uint64_t limit);

/// Gathers the waves of a deadlock, and describes the first at each line.
class Deadlock {
 public:
  void add_wave(unsigned line, const std::function<std::string()>& describe);
  /// `queued` workgroups have not started, since the waiting ones hold all `slots`.
  Finding finding(std::uint64_t queued, std::uint64_t slots) const;

 private:
  std::vector<Note> firsts_;
  std::map<unsigned, std::uint64_t> waves_at_;
};

}  // namespace inflight::check
