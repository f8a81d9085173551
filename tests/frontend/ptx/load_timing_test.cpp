// What ptxas and the L1 cache do to the time of loads into registers.

#include <gtest/gtest.h>

#include "frontend/ptx/ptx_text.h"
#include "support/replay.h"

namespace inflight::test::nvidia {
namespace {

Cycle cycles_of(const std::string& body) {
  return run_text(ptx_kernel(body), "--config h100").profile.value().cycles;
}

/// Sums `trips` words, `stride` bytes apart. `more` goes into the loop.
std::string summing_loop(std::string_view load, int trips, int stride, std::string_view more = "") {
  return fmt::format(R"(mov.u32 %r2, 0; mov.u32 %r3, 0;
L: {} {}.b32 %r1, [%from]; add.u32 %r3, %r3, %r1; add.u64 %from, %from, {};
add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, {}; @%p0 bra L;
st.shared.b32 [%own], %r3;)",
                     more, load, stride, trips);
}

const std::string kStaysRolled = ".pragma \"nounroll\";";

TEST(PtxLoads, FourTripsOfAShortLoopShareOneLatency) {
  const double rolled =
      static_cast<double>(cycles_of(summing_loop("ld.global", 64, 4096, kStaysRolled)));
  EXPECT_NEAR(rolled / static_cast<double>(cycles_of(summing_loop("ld.global", 64, 4096))), 4, 0.8);
}

TEST(PtxLoads, TheLoadsOfALastPartOfFourAreWaitedFor) {
  EXPECT_GT(cycles_of(summing_loop("ld.global", 5, 4096)),
            cycles_of(summing_loop("ld.global", 4, 4096)) + 400);
}

TEST(PtxLoads, NoLoadMovesPastAStore) {
  const std::string store = "st.shared.b32 [%own], %r3;";
  EXPECT_EQ(cycles_of(summing_loop("ld.global", 64, 4096, store)),
            cycles_of(summing_loop("ld.global", 64, 4096, kStaysRolled + store)));
}

TEST(PtxLoads, SomeQualifiersPassByL1) {
  const Cycle cached = cycles_of(summing_loop("ld.global", 64, 0, kStaysRolled));
  for (const char* const load : {"ld.global.cg", "ld.global.cv", "ld.global.L1::no_allocate"})
    EXPECT_GT(cycles_of(summing_loop(load, 64, 0, kStaysRolled)), 2 * cached) << load;
}

}  // namespace
}  // namespace inflight::test::nvidia
