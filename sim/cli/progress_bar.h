#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "cli/command.h"

namespace inflight::cli {

/// One line on a terminal. It appears only once the work has taken a while, and leaves no trace.
class ProgressBar {
 public:
  ProgressBar(const Console& console, std::uint64_t total) : console_(console), total_(total) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::uint64_t done, std::string_view detail);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPatience{500};
  static constexpr std::chrono::milliseconds kRedrawInterval{100};

  const Console& console_;
  std::uint64_t total_;
  Clock::time_point first_draw_ = Clock::now() + kPatience;
  Clock::time_point next_draw_ = first_draw_;
};

}  // namespace inflight::cli
