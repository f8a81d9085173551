#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/files.h"
#include "support/replay.h"

namespace inflight::test {
namespace {

replay::Outcome large_gemm(const std::string& flags) {
  return run_text(project_file("traces/ptx/h100_gemm_s2.ptx"),
                  stored_options("traces/ptx/h100_gemm_s2.options") + " " + flags);
}

TEST(Estimate, OfALongLaunchSaysSoAndIsNearTheExactTime) {
  const std::string launch = "--grid 66,48 --arg 15=768";
  const replay::Outcome estimated = large_gemm(launch);
  const replay::Outcome exact = large_gemm(launch + " --exact");
  EXPECT_THAT(report_of(estimated), testing::HasSubstr("the times are estimated"));
  EXPECT_EQ(exact.profile->one_unit_in, 1);
  EXPECT_NEAR(
      static_cast<double>(estimated.profile->cycles) / static_cast<double>(exact.profile->cycles),
      1, 0.03);
}

TEST(Estimate, IsNotMadeOfAShortLaunch) {
  EXPECT_EQ(large_gemm("--grid 33,8").profile->one_unit_in, 1);
}

TEST(Estimate, AddsNoRoundForAWorkgroupThatIsLikeNoOther) {
  const std::string text =
      "chip gfx1250\ngrid 256\nfor i in 0 .. 40000 + (workgroup == 0):\n  compute vector, 1\n";
  const std::string flags = "--set unit.max_workgroups=1";
  EXPECT_EQ(run_text(text, flags).profile->cycles,
            run_text(text, flags + " --exact").profile->cycles);
}

}  // namespace
}  // namespace inflight::test
