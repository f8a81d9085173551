#include <fmt/core.h>

#include "check/cases.h"

namespace inflight::test {
namespace {

using testing::HasSubstr;

const std::string kTwoPairs = R"(chip h100
grid 4
cluster 2
buffer g global 1KiB
buffer t lds 1KiB
barrier full members 1 polled
barrier both members 2 cluster
let other = workgroup ^ 1
)";
const std::string kMeet = "arrive cluster\nawait cluster\n";
const std::string kSend = "store t on workgroup other\n";

std::string multicast_to(int mask) {
  return fmt::format(
      "arrive full expect 1KiB\n{}if workgroup % 2 == 0:\n"
      "  access.tensor to t from g barrier full multicast {}\n",
      kMeet, mask);
}

TEST(TraceClusters, WorkgroupsShareScratchpadsAndBarriers) {
  const std::string await = "await full parity 0\n";
  const std::vector<Case> cases = {
      {"the cluster's barrier", kSend + kMeet + "load t\n"},
      {"a declared one", kSend + "arrive both\nawait both\nload t\n"},
      {"the neighbour's", kSend + "arrive full on workgroup other\n" + await + "load t\n"},
      {"its own", kSend + "arrive full\n" + await + "load t\n" + kMeet, "war"},
      {"an ended workgroup is no member",
       "if workgroup % 2 == 0:\n  arrive cluster\n  await cluster\n"},
      {"a live one is", "if workgroup % 2 == 0:\n  arrive cluster\nawait cluster\n", "deadlock"},
      {"the owner may have ended", kMeet + kSend, "peer-ended"},
      {"a multicast", multicast_to(0b11) + await + "load t\n"},
      {"read before it lands", multicast_to(0b11) + "if workgroup == 3:\n  load t\n" + await,
       "war"},
      {"left out of it", multicast_to(0b10) + await, "deadlock"},
  };
  expect_cases(kTwoPairs, cases);
  for (const Case& one : cases) {
    SCOPED_TRACE(one.name);
    expect_same_when_written(kTwoPairs + one.trace);
  }
}

TEST(TraceClusters, RefuseWhatLeavesTheCluster) {
  EXPECT_THAT(refusal(kTwoPairs + "store t on workgroup workgroup ^ 2\n"),
              HasSubstr("input:9: error: workgroup 2 is in another cluster"));
  EXPECT_THAT(refusal(kTwoPairs + "arrive full on workgroup 3\n"), HasSubstr("another cluster"));
  EXPECT_THAT(refusal(kTwoPairs + multicast_to(0b100)), HasSubstr("the mask"));
  EXPECT_THAT(refusal(kTwoPairs + "copy.async g, t multicast 1\n"), HasSubstr("in a scratchpad"));
  EXPECT_THAT(refusal(kTwoPairs, "--cluster 3"), HasSubstr("whole clusters of 3"));
  EXPECT_THAT(refusal(kTwoPairs, "--cluster 17"), HasSubstr("the size of a cluster"));
  EXPECT_THAT(refusal(kTwoPairs, "--set units=1 --set unit.max_workgroups=1"),
              HasSubstr("a cluster has 2 workgroups, and the chip holds 1"));
}

TEST(TraceClusters, ReachingANeighbourCostsTheClusterLatency) {
  for (const std::string& body :
       {kMeet, std::string("arrive full on workgroup other\nawait full parity 0\n")}) {
    const auto cycles_with = [&](int latency) {
      return run_text(kTwoPairs + body, fmt::format("--set sync.cluster_latency={}", latency))
          .profile.value()
          .cycles;
    };
    EXPECT_EQ(cycles_with(1300) - cycles_with(1000), 300) << body;
  }
  const Machine::Sync unset = check_text("chip gfx1250").machine->sync;
  EXPECT_EQ(unset.cluster_latency, unset.flag_latency);
}

TEST(TraceClusters, AClusterWaitsForRoomForAllItsWorkgroups) {
  const auto cycles_with = [](int cluster) {
    return run_text("chip h100\ngrid 4\nsleep 1000 + 2000 * (workgroup % 2 == workgroup / 2)\n",
                    fmt::format("--set units=2 --set unit.max_workgroups=1 --set "
                                "dispatch.latency=0 --cluster {}",
                                cluster))
        .profile.value()
        .cycles;
  };
  // They take 3,000, 1,000, 1,000 and 3,000 cycles.
  EXPECT_NEAR(cycles_with(1), 5000, 50);
  EXPECT_NEAR(cycles_with(2), 6000, 50);
}

TEST(TraceClusters, TheirWordsAreStillFreeAsNames) {
  const std::string first = "version 1\nchip gfx1250\nwaves 2\n";
  const std::vector<Case> cases = {
      {"a barrier",
       "buffer t lds 64\nbarrier cluster members 2\nwave 0:\n  store t\n  wait ds, 0\narrive "
       "cluster\nawait cluster\nload t\n"},
      {"a parameter",
       "param cluster = 2\ngrid cluster\nbarrier b members cluster\narrive b\nawait b\n", "",
       "-D cluster=2"},
      {"buffers",
       "buffer cluster global 64\nbuffer multicast lds 64\nwave 0:\n  copy.async multicast, "
       "cluster\n"},
      {"a value", "flag cluster\nlet relaxed = 2\nsignal cluster, relaxed\npoll cluster >= 4\n"},
  };
  expect_cases(first, cases);
  for (const Case& one : cases) expect_same_when_written(first + one.trace);
}

TEST(TraceFlags, ARelaxedSignalPublishesNothing) {
  const std::string prelude =
      "chip gfx1250\ngrid 2\nbuffer g global 64\nflag f\n"
      "workgroup 0:\n  poll f >= 1\n  load g\nworkgroup 1:\n  store g\n  wait store, 0\n";
  expect_cases(prelude,
               {{"releasing", "  signal f\n"}, {"relaxed", "  signal f relaxed\n", "raw"}});
  expect_same_when_written(prelude + "  signal f relaxed\n");
}

}  // namespace
}  // namespace inflight::test
