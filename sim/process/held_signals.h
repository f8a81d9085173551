#pragma once

#include <chrono>
#include <csignal>

namespace inflight::process {

/// Puts off the signals that would end this process, so that it can tidy up first. One that came
/// meanwhile takes effect when this is destroyed.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// Sleeps until one comes or the time is up. Returns whether one has come.
  bool wait(std::chrono::milliseconds most);

 private:
  sigset_t held_{};
  sigset_t before_{};
  int caught_ = 0;
};

}  // namespace inflight::process
