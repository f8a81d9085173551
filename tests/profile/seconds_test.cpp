#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/files.h"
#include "support/replay.h"

namespace inflight::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kSteadyChip =
    "--set clock=1GHz --set clock_step=0 --set clock_droop=0 --set clock_ramp=0 --set "
    "dispatch.launch=0 --set dispatch.interval=0 ";

profile::Profile working_on(const std::string& pipe, const std::string& flags) {
  return *run_text("chip gfx1250\nwaves 4\ncompute " + pipe + ", 100000\n",
                   std::string(kSteadyChip) + flags)
              .profile;
}

TEST(Seconds, AKernelAlsoPaysForItsLaunchAndItsWorkgroups) {
  const profile::Profile profile =
      working_on("vector", "--grid 100 --set dispatch.launch=2000 --set dispatch.interval=3");
  EXPECT_NEAR(profile.kernel_seconds - profile.seconds, 2300e-9, 1e-12);
}

TEST(Seconds, TheClockFallsWithTheShareOfMatrixPipesThatAreBusy) {
  const std::string flags = "--set clock_step=0.1 --set clock_droop=0.2 --grid ";
  EXPECT_NEAR(working_on("matrix", flags + "256").clock_hz, 0.7e9, 1e6);
  EXPECT_NEAR(working_on("matrix", flags + "128").clock_hz, 0.8e9, 1e6);
  EXPECT_EQ(working_on("vector", flags + "256").clock_hz, 1e9);
}

TEST(Registers, SetTheOccupancyOfPtxAndSpillsCostTime) {
  const auto with = [](const std::string& flags) {
    return run_text(project_file("traces/ptx/h100_gemm_s2.ptx"),
                    stored_options("traces/ptx/h100_gemm_s2.options") + " " + flags);
  };
  const replay::Outcome fitting = with("--registers 255 --spills 0");
  EXPECT_THAT(report_of(fitting), HasSubstr("a unit holds 2 workgroups"));
  EXPECT_THAT(report_of(fitting), testing::Not(HasSubstr("are not known")));
  EXPECT_THAT(report_of(with("")), HasSubstr("the registers and spills are not known"));
  EXPECT_GT(with("--registers 255 --spills 512").profile->cycles, 3 * fitting.profile->cycles / 2);
}

TEST(Settings, ThatChangeNothingOnTheChipAreNamed) {
  EXPECT_THAT(report_of(run_text(project_file("traces/mosaic/matmul.mlir"),
                                 "--config tpu-v5e --set unit.wave_size=64")),
              HasSubstr("--set unit.wave_size changes nothing on tpu-v5e"));
}

}  // namespace
}  // namespace inflight::test
