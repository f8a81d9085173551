#include "process/held_signals.h"

namespace inflight::process {

HeldSignals::HeldSignals() {
  sigemptyset(&held_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL) sigaddset(&held_, signal);
  }
  sigprocmask(SIG_BLOCK, &held_, &before_);
}

HeldSignals::~HeldSignals() {
  sigprocmask(SIG_SETMASK, &before_, nullptr);
  if (caught_ != 0) std::raise(caught_);
}

bool HeldSignals::wait(std::chrono::milliseconds most) {
  using namespace std::chrono_literals;
  const timespec timeout{most / 1s, most % 1s / 1ns};
  if (const int signal = sigtimedwait(&held_, nullptr, &timeout); signal > 0) caught_ = signal;
  return caught_ != 0;
}

}  // namespace inflight::process
