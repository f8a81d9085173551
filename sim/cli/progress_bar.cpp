#include "cli/progress_bar.h"

#include <fmt/core.h>

#include <ostream>

namespace inflight::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

// Goes by the time, since a child process may have done the drawing.
ProgressBar::~ProgressBar() {
  if (console_.shows_progress && Clock::now() >= first_draw_) console_.err << kClearLine;
}

void ProgressBar::show(std::uint64_t done, std::string_view detail) {
  if (!console_.shows_progress || Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + kRedrawInterval;
  constexpr std::uint64_t kWidth = 30;
  console_.err << fmt::format("{}[{:<{}}] {}/{} {}", kClearLine,
                              std::string(done * kWidth / total_, '#'), kWidth, done, total_,
                              detail)
               << std::flush;
}

}  // namespace inflight::cli
