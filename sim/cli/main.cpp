#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  const inflight::cli::Console console{
      .out = std::cout,
      .err = std::cerr,
      .colour = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr,
      .shows_progress = isatty(STDERR_FILENO) != 0};
  return static_cast<int>(inflight::cli::run({argv + 1, argv + argc}, console));
}
