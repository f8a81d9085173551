// Levels of cache, queues, dispatch and links.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/replay.h"

namespace inflight {
namespace {

profile::Profile run_of(const std::string& trace, const std::string& flags) {
  return test::run_text(trace, flags).profile.value();
}

std::uint64_t bytes_through(const profile::Profile& profile, const std::string& name) {
  const auto found = std::ranges::find(profile.utilisation, name, &profile::Utilisation::name);
  return found == profile.utilisation.end() ? 0 : found->bytes;
}

const std::string kEachReadsOneTile = R"(
buffer a global 4096
buffer tile lds 4096
copy.async tile, a
wait async, 0
)";

TEST(Levels, EachInstanceMissesOnceAndTheLevelBehindThemOnce) {
  const profile::Profile profile = run_of(kEachReadsOneTile, "--config gfx942 --grid 32");
  EXPECT_EQ(bytes_through(profile, "l2"), 32 * 4096);
  EXPECT_EQ(bytes_through(profile, "infinity_cache"), 8 * 4096);
  EXPECT_EQ(bytes_through(profile, "memory"), 4096);
}

TEST(Levels, OnlyTheLinesThatMissGoDown) {
  const profile::Profile profile = run_of(R"(
buffer a global 2 x 2048
buffer tile lds 2 x 2048
copy.async tile[0], a[0]
wait async, 0
copy.async tile, a
wait async, 0
)",
                                          "--config gfx942");
  EXPECT_EQ(bytes_through(profile, "l2"), 3 * 2048);
  EXPECT_EQ(bytes_through(profile, "infinity_cache"), 2 * 2048);
}

TEST(Levels, AListThatMakesNoSenseIsRefused) {
  const auto refusal = [](const std::string& setting) {
    return test::refusal(kEachReadsOneTile, "--config gfx942 --set " + setting);
  };
  EXPECT_THAT(refusal("levels=l2,l4"), testing::HasSubstr("no cache 'l4'"));
  EXPECT_THAT(refusal("levels=l2,l2"), testing::HasSubstr("twice"));
  EXPECT_THAT(refusal("caches.infinity_cache.instances=3"),
              testing::HasSubstr("must divide the 8 of l2"));
}

const std::string kTensorLoads = R"(
chip gfx1250
param N = 4
param WAVES = 1
waves WAVES
buffer a global waves x N x 1024
buffer ring lds waves x N x 1024
for i in 0 .. N:
  copy.tensor ring[wave, i], a[wave, i]
wait tensor, 0
)";

TEST(Queues, AnAcknowledgedRequestFreesItsSlotBeforeItsDataLands) {
  const Cycle one = run_of(kTensorLoads, "-D N=1").cycles;
  EXPECT_LT(run_of(kTensorLoads, "-D N=8").cycles, one + one / 4);
  EXPECT_GT(run_of(kTensorLoads, "-D N=4 --set engines.tensor.frees_slot=completed").cycles,
            one + one * 3 / 4);
}

TEST(Queues, TheWavesOfASimdShareItsSlots) {
  const std::string flags = "-D N=3 --set engines.tensor.frees_slot=completed -D WAVES=";
  EXPECT_FALSE(run_of(kTensorLoads, flags + "8").stalls.contains("tensor_queue_full"));
  EXPECT_TRUE(run_of(kTensorLoads, flags + "12").stalls.contains("tensor_queue_full"));
}

TEST(Queues, ALevelThatHoldsBackDelaysTheAcknowledgement) {
  const std::string flags = "-D N=32 --set memory.bandwidth=4";
  const auto held = [&](const std::string& more) {
    return run_of(kTensorLoads, flags + more).stalls.at("tensor_queue_full");
  };
  EXPECT_LT(held(""), 1024);
  EXPECT_GT(held(" --set l2.backlog=0 --set memory.backlog=0"), 24 * 1024 / 4);
}

TEST(Dispatch, TheLastRoundIsSpreadOverTheUnits) {
  const std::string trace = R"(
chip gfx1250
waves 4
buffer a global workgroups x 16384
buffer ring lds 6 x 16384
if wave == 0:
  copy.async ring[0], a[workgroup]
  wait async, 0
barrier
for i in 0 .. 500:
  compute matrix, 16384 flops
)";
  const auto cycles = [&](int grid) {
    return run_of(trace, fmt::format("--set units=16 --set dispatch.latency=0 --grid {}", grid))
        .cycles;
  };
  EXPECT_LE(cycles(64), cycles(48) + cycles(16));
}

TEST(Dispatch, AWorkgroupStartsItsLatencyAfterTheOneBefore) {
  const auto cycles = [](int latency) {
    return run_of(
               "chip h100\ncompute vector, 64 flops",
               fmt::format(
                   "--grid 3 --set units=1 --set unit.max_workgroups=1 --set dispatch.latency={}",
                   latency))
        .cycles;
  };
  EXPECT_EQ(cycles(100), cycles(0) + 200);
}

const std::string kSendsTo = R"(
chip tpu-v5e
devices 16
param PEER = 1
buffer out lds 512
buffer inbox lds 512
semaphore left
semaphore received
if device == 0:
  copy.async inbox on device PEER, out sent left done received on device PEER
  take left, 512
if device == PEER:
  take received, 512
)";

TEST(Links, EachHopCostsTheLatency) {
  const Cycle hop = test::bind_text(kSendsTo).machine->link.latency;
  const auto hops = [&](const char* topology, int peer) {
    return run_of(kSendsTo, fmt::format("--set link.topology={} -D PEER={}", topology, peer))
               .cycles /
           hop;
  };
  EXPECT_EQ(hops("direct", 8), 1);
  EXPECT_EQ(hops("ring", 8), 8);
  EXPECT_EQ(hops("ring", 15), 1);
  EXPECT_EQ(hops("torus2d", 4), 2);
  EXPECT_EQ(hops("torus2d", 10), 4);
  for (const char* topology : {"ring", "torus2d", "torus3d"}) EXPECT_EQ(hops(topology, 1), 1);
}

TEST(Links, AnAllToAllIsBoundByTheTorus) {
  constexpr double kBytes = 1 << 20;
  const replay::Outcome outcome = test::run_text(R"(
chip tpu-v5e
devices 16
buffer out lds 1048576
buffer inbox lds devices x 1048576
semaphore left
semaphore received
for step in 1 .. devices:
  let peer = (device + step) % devices
  copy.async inbox[device] on device peer, out sent left done received on device peer
take left, 15 * 1048576
take received, 15 * 1048576
)");
  // A chip has four links, and its 15 messages take 32 hops in all.
  const double least = 32 * kBytes / 4 / outcome.machine->link.bandwidth;
  EXPECT_THAT(outcome.profile->cycles,
              testing::AllOf(testing::Ge(least), testing::Le(1.6 * least)));
}

/// The tolerance allows for waves that meet in another order.
TEST(Resources, MoreOfOneNeverCostsMoreThanThreePercent) {
  const std::string gemm = test::project_file("traces/gemm.trace");
  const std::pair<std::string, std::vector<int>> from_less_to_more[] = {
      {"memory.latency", {1500, 1400, 1300, 1200, 1100, 900, 500}},
      {"memory.bandwidth", {64, 128, 256, 512, 4096}},
      {"l2.bandwidth", {128, 256, 1024, 8192}},
      {"engines.vector_memory.queue_depth", {1, 2, 3, 4, 6, 8, 16}},
      {"engines.vector_memory.bandwidth", {32, 64, 128, 256}},
      {"scratchpads.lds.banks", {16, 32, 64, 128}}};
  for (const char* launch :
       {"-D DEPTH=1", "-D DEPTH=3", "-D DEPTH=2 --grid full", "-D DEPTH=3 --grid full"}) {
    for (const auto& [key, values] : from_less_to_more) {
      double best = 1e18;
      for (const int value : values) {
        const std::string flags =
            fmt::format("-D STEPS=12 --set units=8 {} --set {}={}", launch, key, value);
        const auto cycles = static_cast<double>(run_of(gemm, flags).cycles);
        EXPECT_LE(cycles, 1.03 * best) << flags;
        best = std::min(best, cycles);
      }
    }
  }
}

}  // namespace
}  // namespace inflight
