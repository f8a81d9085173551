#pragma once

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <string>
#include <vector>

/// Other programs: compilers, and Slurm's.
namespace inflight::sweep {

/// Puts off the signals that would end this process, so that it can tidy up first. One that came
/// meanwhile takes effect when this is destroyed.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// Sleeps until one comes, a child ends or the time is up. Returns whether one has come.
  bool wait(std::chrono::milliseconds most);

 private:
  sigset_t held_{};
  sigset_t before_{};
  int caught_ = 0;
};

/// Runs a program with no shell, in `folder` if there is one, and returns all that it printed.
/// Throws std::runtime_error if it fails. If this process is told to end, the program and all that
/// it started end first.
std::string run_tool(const std::vector<std::string>& words, const std::string& folder = {});

}  // namespace inflight::sweep
