// Holds the model to formulas that docs/model.md derives. Every figure comes from the config.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "support/files.h"
#include "support/replay.h"

namespace inflight {
namespace {

using testing::StartsWith;

profile::Profile profile_of(const std::string& trace, const std::string& flags = "") {
  return test::run_text(trace, "--config gfx1250 --set l2.instances=1 " + flags).profile.value();
}

Cycle cycles_of(const std::string& trace, const std::string& flags = "") {
  return profile_of(trace, flags).cycles;
}

/// What `more` further trips cost, free of start-up and drain.
double cycles_a_trip(const std::string& trace, const std::string& flags = "", int more = 120) {
  const auto cycles = [&](int trips) {
    return static_cast<double>(cycles_of(trace, fmt::format("{} -D TRIPS={}", flags, trips)));
  };
  return (cycles(2 * more) - cycles(more)) / more;
}

const profile::Capacity& capacity_of(const profile::Profile& profile, const std::string& name) {
  return profile.capacities.at(
      std::ranges::find(profile.capacities, name, &profile::Capacity::name) -
      profile.capacities.begin());
}

class Timing : public testing::Test {
 protected:
  const Machine::Engine& engine(std::string_view name) const {
    return chip.engines[require_named(chip.engines, "engine", name)];
  }
  const Machine::Pipe& pipe(std::string_view name) const {
    return chip.pipes[require_named(chip.pipes, "pipe", name)];
  }
  /// From the issue of a copy to its completion, on an idle chip.
  double copy_time(double bytes) const {
    const Machine::Engine& copier = engine("vector_memory");
    return 1 + std::ceil(bytes / copier.bandwidth) + std::ceil(bytes / chip.memory.bandwidth) +
           static_cast<double>(chip.memory.latency + copier.latency);
  }

  const Machine chip = *test::check_text("chip gfx1250").machine;
  const Machine::Space& lds = chip.spaces[SpaceId{1}];
};

const std::string kStream = R"(
param TRIPS = 120
param DEPTH = 1
param BYTES = 128
buffer a    global workgroups x TRIPS x BYTES
buffer ring lds    DEPTH x BYTES
for i in 0 .. TRIPS:
  copy.async ring[i % DEPTH], a[workgroup, i]
  wait async, DEPTH - 1
)";

TEST_F(Timing, ALatencyBoundStreamTakesOneRoundTripForEachDepthCopies) {
  for (const int depth : {1, 2, 4, 8}) {
    EXPECT_DOUBLE_EQ(cycles_a_trip(kStream, fmt::format("-D DEPTH={}", depth)),
                     copy_time(128) / depth);
  }
  EXPECT_THAT(profile_of(kStream).bound, StartsWith("latency"));
}

TEST_F(Timing, EachCycleOfMemoryLatencyIsPaidOnceATrip) {
  const std::string slower = fmt::format("--set memory.latency={}", chip.memory.latency + 1);
  EXPECT_DOUBLE_EQ(cycles_a_trip(kStream, slower), copy_time(128) + 1);
}

TEST_F(Timing, CachedDataPaysTheCachesLatencyInstead) {
  const double expected =
      copy_time(128) - static_cast<double>(chip.memory.latency - chip.l2()->latency);
  EXPECT_DOUBLE_EQ(cycles_a_trip(kStream, "--set memory.resident=l2"), expected);
  EXPECT_DOUBLE_EQ(cycles_a_trip(test::replaced(kStream, "a[workgroup, i]", "a[0, 0]")), expected);
}

TEST_F(Timing, OneDeepStreamRunsAtItsEnginesBandwidth) {
  EXPECT_DOUBLE_EQ(cycles_a_trip(kStream, "-D DEPTH=8 -D BYTES=32KiB"),
                   32768 / engine("vector_memory").bandwidth);
}

TEST_F(Timing, AChipFullOfStreamsRunsAtTheMemorysBandwidth) {
  const std::string flags = fmt::format("-D DEPTH=8 -D BYTES=16KiB --grid {}", chip.units);
  const double expected = chip.units * 16384 / chip.memory.bandwidth;
  EXPECT_NEAR(cycles_a_trip(kStream, flags, 32), expected, expected / 100);
  EXPECT_THAT(profile_of(kStream, flags).bound, StartsWith("bandwidth: memory"));
}

TEST_F(Timing, ComputeTakesItsFlopsOverThePipesRateAndWavesOfOneSimdTakeTurns) {
  const std::string trace = R"(
param TRIPS = 120
for i in 0 .. TRIPS:
  compute matrix, 1 << 20 flops.f16
)";
  const double alone = (1 << 20) / pipe("matrix").flops.at("f16");
  const auto block = [&](std::uint32_t waves) {
    return fmt::format("--block {}", waves * chip.unit.wave_size);
  };
  EXPECT_DOUBLE_EQ(cycles_a_trip(trace), alone);
  EXPECT_DOUBLE_EQ(cycles_a_trip(trace, block(chip.unit.simds)), alone);
  EXPECT_DOUBLE_EQ(cycles_a_trip(trace, block(chip.unit.simds + 1)), 2 * alone);
  EXPECT_THAT(profile_of(trace).bound, StartsWith("compute"));
}

TEST_F(Timing, ADependentChainPaysThePipesLatencyAndABranchItsOwn) {
  const std::string loop = "param TRIPS = 1\nfor i in 0 .. TRIPS:\n  ";
  EXPECT_DOUBLE_EQ(cycles_a_trip(loop + "issue vector, v0 writes v1"), 1);
  EXPECT_DOUBLE_EQ(cycles_a_trip(loop + "issue vector, v0 writes v0"), pipe("vector").latency);
  EXPECT_DOUBLE_EQ(cycles_a_trip(loop + "branch"), 1 + chip.unit.branch_latency);
  EXPECT_DOUBLE_EQ(cycles_a_trip(loop + "sleep 100"), 1 + 100);
  EXPECT_DOUBLE_EQ(cycles_a_trip(loop + "barrier", "--block 64"), 1 + chip.sync.barrier_latency);
}

TEST_F(Timing, AnAccessTakesACycleForEachWordInItsBusiestBank) {
  const std::string trace = R"(
param TRIPS = 1
param STRIDE = 4
buffer tile lds 64KiB
for i in 0 .. TRIPS:
  load v0, tile size 4 rows 32 stride STRIDE
  wait ds, 0
)";
  const std::uint32_t row = lds.banks * lds.bank_width;
  const std::pair<std::uint32_t, Cycle> strides_and_ways[] = {
      {4, 1}, {row + 4, 1}, {row / 16, 2}, {row / 2, 16}, {row, 32}};
  for (const auto& [stride, ways] : strides_and_ways) {
    EXPECT_DOUBLE_EQ(cycles_a_trip(trace, fmt::format("-D STRIDE={}", stride)),
                     1 + ways + engine("ds").latency)
        << "stride " << stride;
  }
}

TEST_F(Timing, TheCopyAfterTheCountersMaximumStallsUntilTheFirstIsComplete) {
  const std::string burst = test::replaced(kStream, "  wait async, DEPTH - 1\n", "");
  const std::uint32_t max = chip.counters[*find_named(chip.counters, "async")].max;
  const auto with_copies = [&](std::uint32_t count) {
    return profile_of(burst, fmt::format("--set engines.vector_memory.queue_depth=1000 "
                                         "-D TRIPS={0} -D DEPTH={0}",
                                         count));
  };
  EXPECT_FALSE(with_copies(max).stalls.contains("async_counter_full"));
  const profile::Profile over = with_copies(max + 1);
  EXPECT_DOUBLE_EQ(over.stalls.at("async_counter_full"), copy_time(128) - max);
  EXPECT_EQ(capacity_of(over, "async").peak, max);
}

TEST_F(Timing, AnEnginesQueueCapsTheUsefulDepth) {
  const std::uint32_t slots = engine("vector_memory").queue_depth;
  EXPECT_DOUBLE_EQ(cycles_a_trip(kStream, fmt::format("-D DEPTH={}", 2 * slots), 4 * slots),
                   copy_time(128) / slots);
}

TEST_F(Timing, AWaveStallsOnlyForTheWorkBeyondItsEnginesBacklog) {
  const std::string burst = test::replaced(kStream, "  wait async, DEPTH - 1\n", "");
  const auto after_a_copy_of = [&](int cycles) {
    return profile_of(burst, fmt::format("--set engines.vector_memory.backlog=20 -D TRIPS=2 "
                                         "-D DEPTH=2 -D BYTES={}",
                                         cycles * engine("vector_memory").bandwidth));
  };
  EXPECT_FALSE(after_a_copy_of(20).stalls.contains("vector_memory_queue_full"));
  EXPECT_EQ(after_a_copy_of(21).stalls.at("vector_memory_queue_full"), 1);
}

TEST_F(Timing, JitterAddsTheSlowestOfOneDelayForEachPiece) {
  const int jitter = 200;
  const auto added = [&](int bytes) {
    const std::string flags = fmt::format("--set memory.jitter={} -D BYTES={}", jitter, bytes);
    return cycles_a_trip(kStream, flags, 1000) - copy_time(bytes);
  };
  EXPECT_NEAR(added(512), jitter, jitter * 0.1);
  EXPECT_DOUBLE_EQ(added(128), added(512));
  // The largest of n exponential delays has a mean of 1 + 1/2 + ... + 1/n.
  EXPECT_NEAR(added(1024), jitter * 1.5, jitter * 0.1);
  EXPECT_NEAR(added(2048), jitter * (1.5 + 1.0 / 3 + 1.0 / 4), jitter * 0.1);
}

TEST_F(Timing, LoadedJitterAppliesOnlyToABusyMemory) {
  const std::string jittery = " --set memory.loaded_jitter=2000";
  EXPECT_DOUBLE_EQ(cycles_a_trip(kStream, jittery), copy_time(128));
  const std::string busy = "-D BYTES=8KiB --set memory.bandwidth=8";
  EXPECT_GT(cycles_a_trip(kStream, busy + jittery), 1.2 * cycles_a_trip(kStream, busy));
}

TEST_F(Timing, DistinctCachedLinesComeAtTheLowerOfTheTwoBandwidths) {
  const auto with_arrays = [&](double bandwidth) {
    return cycles_a_trip(kStream, fmt::format("-D DEPTH=8 -D BYTES=16KiB --set memory.resident=l2 "
                                              "--set l2.bandwidth=32 --set l2.array_bandwidth={}",
                                              bandwidth));
  };
  EXPECT_DOUBLE_EQ(with_arrays(64), 16384.0 / 32);
  EXPECT_DOUBLE_EQ(with_arrays(32), 16384.0 / 32);
  EXPECT_NEAR(with_arrays(31), 16384.0 / 31, 0.1);
}

TEST_F(Timing, ASecondReadOfALineSparesTheArraysOnlyWithinTheMergeWindow) {
  const std::string trace = R"(
param GAP = 1
grid 2
buffer a    global 1KiB
buffer tile lds    1KiB
workgroup 1:
  sleep GAP - 1
copy.async tile, a
)";
  const Machine h100 = *test::check_text("chip h100").machine;
  const Cycle window = h100.l2()->merge_window;
  const auto with_gap = [&](Cycle gap) {
    return cycles_of(trace, fmt::format("--set memory.resident=l2 --set l2.array_bandwidth=2 "
                                        "--set l2.merge_window={} -D GAP={}",
                                        window, gap));
  };
  EXPECT_EQ(with_gap(window) - with_gap(window - 1), 1);
  EXPECT_EQ(with_gap(window + 1) - with_gap(window), 1024 / 2);
}

TEST_F(Timing, WorkgroupsThatDoNotFitTogetherRunInRounds) {
  const std::string trace = R"(
param BYTES = 0
param REGISTERS = 1
waves 4
registers REGISTERS
buffer tile lds BYTES
sleep 100000
)";
  const auto rounds = [&](const std::string& flags) {
    return cycles_of(trace, "--set units=1 --grid 4 " + flags) / 100000;
  };
  EXPECT_EQ(rounds(fmt::format("-D BYTES={}", lds.size / 4)), 1);
  EXPECT_EQ(rounds(fmt::format("-D BYTES={}", lds.size / 4 + 1)), 2);
  EXPECT_EQ(rounds(fmt::format("-D BYTES={}", lds.size / 2 + 1)), 4);
  EXPECT_EQ(rounds(fmt::format("-D REGISTERS={}", chip.unit.vector_registers / 4)), 1);
  EXPECT_EQ(rounds(fmt::format("-D REGISTERS={}", chip.unit.vector_registers / 4 + 1)), 2);
}

TEST_F(Timing, AFlagTakesOneTripToSignalAndOneToBeSeen) {
  const profile::Profile profile = profile_of(R"(
grid 2
flag ready
workgroup 0:
  sleep 5000
  signal ready
workgroup 1:
  poll ready >= 1
)");
  EXPECT_EQ(profile.stalls.at("flag"), 5000 + 1 + 2 * chip.sync.flag_latency);
}

TEST_F(Timing, ARemoteCopyRunsAtTheLinksBandwidth) {
  const std::string trace = R"(
param BYTES = 0
devices 2
buffer data vmem BYTES
semaphore landed
device 0:
  copy.async data on device 1, data done landed on device 1
device 1:
  take landed, data
)";
  const replay::Outcome small = test::run_text(trace, "--config tpu-v5e -D BYTES=1MiB");
  const replay::Outcome large = test::run_text(trace, "--config tpu-v5e -D BYTES=2MiB");
  EXPECT_NEAR(large.profile->cycles - small.profile->cycles,
              (1 << 20) / small.machine->link.bandwidth, 1);
}

TEST(Accounts, EveryCycleOfEveryWaveIsInOneBucketAndEqualInputGivesEqualOutput) {
  const std::pair<const char*, const char*> runs[] = {
      {"gemm", "-D DEPTH=1"},       {"gemm", "-D DEPTH=3 --grid 40 --set units=4"},
      {"gemm", "--config tpu-v5e"}, {"all_gather_gemm", ""},
      {"ring_all_gather", ""},      {"ipu_scatter", ""}};
  for (const auto& [name, flags] : runs) {
    SCOPED_TRACE(name);
    const std::string trace = test::project_file(fmt::format("traces/{}.trace", name));
    const replay::Outcome outcome = test::run_text(trace, flags);
    const profile::Profile& profile = outcome.profile.value();
    Cycle by_cause = 0;
    for (const auto& [cause, cycles] : profile.stalls) by_cause += cycles;
    Cycle by_line = 0;
    for (const profile::LineStall& stall : profile.line_stalls) by_line += stall.cycles;
    EXPECT_GT(by_cause, 0);
    EXPECT_EQ(by_line, by_cause);
    EXPECT_EQ(profile.issue_cycles + profile.compute_cycles + by_cause, profile.wave_cycles);
    EXPECT_EQ(test::report_of(test::run_text(trace, flags)), test::report_of(outcome));
  }
}

}  // namespace
}  // namespace inflight
