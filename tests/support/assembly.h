#pragma once

#include <string>
#include <string_view>

namespace inflight::test {

/// A gfx1250 kernel `k(int* a, int* b, int n)` with 4 KiB of LDS. Line 1 of `body` is line
/// kFirstBodyLine + 1 of the result. Before it, s[4:5] = a, s[6:7] = b, s8 = n, s9 = the wave's
/// number, v0 = the thread's, and v1 = 4 * v0. In `body`, '|' also ends a line.
std::string gfx1250_kernel(std::string_view body);

constexpr unsigned kFirstBodyLine = 7;

}  // namespace inflight::test
