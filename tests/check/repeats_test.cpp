// Launches back to back, and parameters that are one buffer.

#include <ranges>

#include "frontend/amdgpu/amdgpu_text.h"
#include "frontend/mosaic/mosaic_text.h"
#include "frontend/ptx/ptx_text.h"
#include "support/witness.h"

namespace inflight::test::repeats {
namespace {

using testing::HasSubstr;

/// Each of a ring of devices meets both neighbours `rounds` times, on the barrier semaphore and
/// then on one of its own, and sends a tile to the right.
std::string ring(int rounds) {
  using namespace mosaic;
  std::string body =
      "%me = tpu.device_id : i32\n%up = arith.addi %me, %c1 : i32\n%right = arith.remsi %up, %c8 : "
      "i32\n"
      "%seven = arith.addi %c3, %c4 : i32\n%down = arith.addi %me, %seven : i32\n%left = "
      "arith.remsi %down, %c8 : i32\n%bar = "
      "tpu.sem_barrier : $sem\n";
  for (const std::string_view semaphore : std::views::take(std::array{"%bar", "%r"}, rounds)) {
    body += fmt::format(
        "tpu.sem_signal {0}, %c1 device_id %left\ntpu.sem_signal {0}, %c1 device_id "
        "%right\ntpu.sem_wait {0}, %c2\n",
        semaphore);
  }
  return kernel(body + write("%a") +
                copy("%a", "%b", "%t", "source_semaphore(%s) device_id(%right)") + wait("%s") +
                wait("%t") + read("%b"));
}

TEST(Repeats, AFastDevicesSecondCallCanSignalASlowOnesFirst) {
  const std::string flags = "--config tpu-v5e --devices 8";
  expect_clean(ring(2), flags);
  expect_clean(ring(1), flags + " --repeat 1");
  const replay::Outcome outcome = check_text(ring(1), flags);
  ASSERT_EQ(outcome.result.verdict, check::Verdict::hazard);
  EXPECT_THAT(outcome.result.findings.front().witness, testing::ElementsAre("--repeat", "2"));
}

TEST(Repeats, AFlagKeepsItsValueForTheNextLaunch) {
  const auto handover = [](std::string_view last) {
    return nvidia::ptx_kernel(
        fmt::format("mov.u32 %r2, %ctaid.x; setp.eq.u32 %p0, %r2, 0; @%p0 bra C; st.global.b32 "
                    "[%from+64], %r0; bar.sync 0;"
                    "@%first st.release.gpu.b32 [%rd0], 1; ret;\n"
                    "C: ld.acquire.gpu.b32 %r3, [%rd0]; setp.ne.u32 %p1, %r3, 1; @%p1 bra C;"
                    "ld.global.b32 %r1, [%from+64]; {}",
                    last));
  };
  const std::string flags = "--grid 2 --data 0=0";
  expect_clean(handover(""), flags);
  EXPECT_EQ(check_text(handover(""), flags + " --repeat 2").result.verdict, check::Verdict::hazard);
  expect_clean(handover("bar.sync 0; @%first st.relaxed.gpu.b32 [%rd0], 0;"),
               flags + " --repeat 3");
}

TEST(Repeats, ALaunchFollowsAllOfTheOneBefore) {
  // Each workgroup updates its row, and ends with a store and a copy in flight.
  const std::string update =
      "v_lshl_add_u32 v2, ttmp9, 7, v1|global_load_b32 v3, v2, s[4:5]|s_wait_loadcnt 0|"
      "global_load_async_to_lds_b32 v1, v1, s[6:7]|global_store_b32 v2, v3, s[4:5]";
  const std::string flags = "--block 32 --grid 2";
  expect_clean(gfx1250_kernel(update), flags + " --repeat 2");
  EXPECT_EQ(run_text(gfx1250_kernel(update), flags + " --repeat 2").profile.value().cycles,
            run_text(gfx1250_kernel(update), flags).profile.value().cycles);
  for (const std::string chip : {"gfx1250", "h100"})
    expect_clean(project_file("traces/gemm.trace"),
                 "-D STEPS=4 --grid 2 --repeat 2 --config " + chip);
  using namespace nvidia;
  expect_clean(ptx_kernel(expect_bytes(2048) + kBulkLoad + await_parity("full") + kReadOwn),
               "--repeat 2");
}

TEST(Aliases, TwoPointersMayBeOneBuffer) {
  const auto shifted = [](int bytes) {
    return fmt::format(
        "global_load_b32 v2, v1, s[4:5] offset:{}|s_wait_loadcnt 0|global_store_b32 v1, v2, s[6:7]",
        bytes);
  };
  expect_gfx1250("--block 64", {{"apart", shifted(4)},
                                {"in place", shifted(0), "", "--alias a=b"},
                                {"shifted", shifted(4), "war", "--alias 1=0"}});
  EXPECT_THAT(refusal(gfx1250_kernel(""), "--alias a=n"), HasSubstr("argument n is not a pointer"));
  EXPECT_THAT(refusal(gfx1250_kernel(""), "--alias a=c"), HasSubstr("no such argument"));
}

TEST(Aliases, SoMayTwoBuffersOfATrace) {
  const std::string trace =
      "chip gfx1250\nbuffer a global 256\nbuffer b global 256\nbuffer tile lds 256\n"
      "copy.async tile, a\nstore b, v0\n";
  expect_cases("", {{"apart", trace}, {"one", trace, "war", "--alias a=b"}});
  EXPECT_THAT(refusal(trace, "--alias a=tile"), HasSubstr("no global buffer 'tile'"));
}

}  // namespace
}  // namespace inflight::test::repeats
